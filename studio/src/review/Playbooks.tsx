import { PlaybookService, type PlaybookVersion } from "@v1/playbooks_pb";
import { ScanService } from "@v1/scan_pb";
import { keepPreviousData } from "@tanstack/react-query";
import { Download, History, Plus, RotateCcw, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import { refresh, useAction, useRole, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { navigate } from "../shell/route";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Select, type Choice } from "../ui/fields";
import { download } from "../ui/files";
import { moment } from "../ui/format";
import { notify } from "../ui/notices";
import { Callout, Loaded, Problem } from "../ui/states";
import { ClauseTypes, Rules } from "./PlaybookParts";
import { usePlaybooks } from "./ScanDialog";
import { DEFAULT_PLAYBOOK } from "./scanning";
import starter from "./starter.yaml?raw";

const { getPlaybook, checkPlaybook, savePlaybook, deletePlaybook } = PlaybookService.method;
const NEW = "";
const CHECK_AFTER_MS = 300;

/** By the playbook's name, so that looking at a contract loses nothing. */
const useUnsaved = create<Record<string, { source: string; basedOn: number } | undefined>>(() => ({}));
addEventListener(
  "beforeunload",
  (event) => Object.values(useUnsaved.getState()).some(Boolean) && event.preventDefault(),
);

export function Playbooks() {
  const { isEditor, isAdmin } = useRole();
  const names = usePlaybooks().data?.playbooks.map((each) => each.playbook!.name) ?? [];
  const [{ name, version }, setShown] = useState({ name: DEFAULT_PLAYBOOK, version: 0 });
  const show = (next: string) => setShown({ name: next, version: 0 });
  const query = useRpc(getPlaybook, { name, version }, { enabled: name !== NEW });
  const versions = query.data?.versions ?? [];
  const newest = versions[0]?.playbook?.version ?? 0;
  const restore = useAction(async () => {
    const { playbook } = await call(savePlaybook, { source: query.data!.playbook!.source, basedOn: newest });
    show(name);
    notify(`Version ${playbook!.playbook!.version} of ${name} has the text of version ${version}.`);
  });
  const rescan = useAction(async () => {
    await call(ScanService.method.scanDocuments, { playbook: name, rescan: true });
    navigate("review", "contracts");
  });
  const versionOf = (each: PlaybookVersion): Choice => [
    String(each.playbook!.version),
    `Version ${each.playbook!.version} · ${each.builtIn ? "built in" : `${each.savedBy}, ${moment(each.savedAt)}`}`,
  ];
  return (
    <>
      <div className="row wrap">
        <Select
          label="Playbook"
          choices={name === NEW ? [[NEW, "New playbook"], ...names] : names}
          value={name}
          onChange={show}
        />
        {newest > 0 && (
          <Select
            label="Version"
            choices={versions.map(versionOf)}
            value={String(version || newest)}
            onChange={(number) => setShown({ name, version: Number(number) })}
          />
        )}
        {isEditor && version > 0 && version < newest && (
          <Button icon={History} busy={restore.isPending} onClick={() => restore.mutate()}>
            Restore this version
          </Button>
        )}
        <span className="grow" />
        {isEditor && name !== NEW && (
          <Button
            icon={RotateCcw}
            busy={rescan.isPending}
            title="Repeats every scan with the newest version"
            onClick={() => rescan.mutate()}
          >
            Rescan all
          </Button>
        )}
        {query.data && (
          <IconButton
            icon={Download}
            label="Download the playbook"
            onClick={() => download(`${name}.yaml`, query.data.playbook!.source)}
          />
        )}
        {isAdmin && versions.some(({ builtIn }) => !builtIn) && (
          <Confirm
            title="Delete this playbook?"
            submit="Delete"
            trigger={(open) => <IconButton icon={Trash2} label="Delete the playbook" onClick={open} />}
            act={() => call(deletePlaybook, { name }).then(() => flushSync(() => show(DEFAULT_PLAYBOOK)))}
          >
            Every stored version of <strong>{name}</strong> is erased. A built-in one goes back to what Citebus ships.
            Scans stay.
          </Confirm>
        )}
        {isEditor && (
          <Button icon={Plus} onClick={() => show(NEW)}>
            New playbook
          </Button>
        )}
      </div>
      {name === NEW ? (
        <SourceEditor name={NEW} stored={starter} newest={0} onSaved={show} />
      ) : (
        <Loaded query={query}>
          {({ playbook }) => (
            <SourceEditor key={name} name={name} stored={playbook!.source} newest={newest} onSaved={show} />
          )}
        </Loaded>
      )}
    </>
  );
}

function SourceEditor({
  name,
  stored,
  newest,
  onSaved,
}: {
  name: string;
  stored: string;
  newest: number;
  onSaved: (name: string) => void;
}) {
  const { isEditor } = useRole();
  const unsaved = useUnsaved((all) => all[name]);
  const { source, basedOn } = unsaved ?? { source: stored, basedOn: newest };
  const [settled, setSettled] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(source), CHECK_AFTER_MS);
    return () => clearTimeout(timer);
  }, [source]);
  const check = useRpc(checkPlaybook, { source: settled }, { placeholderData: keepPreviousData });
  const discard = () => useUnsaved.setState({ [name]: undefined });
  const save = useAction(
    async () => {
      // Under another name it is a new playbook, which must not replace one.
      const renamed = (await call(checkPlaybook, { source })).playbook?.name !== name;
      const { playbook } = (await call(savePlaybook, { source, basedOn: renamed ? 0 : basedOn })).playbook!;
      await refresh();
      discard();
      onSaved(playbook!.name);
      notify(`Version ${playbook!.version} of ${playbook!.name} is saved.`);
    },
    { showsError: true },
  );
  const problems = check.data?.problems ?? [];
  const warnings = check.data?.warnings ?? [];
  function toneAt(number: number) {
    if (problems.some(({ line }) => line === number)) return "danger";
    return warnings.some(({ line }) => line === number) ? "warning" : "";
  }
  return (
    <div className="playbook">
      <div className="stack tight">
        <div className="card source-editor">
          <pre aria-hidden>
            {source.split("\n").map((_, index) => (
              <span key={index} className={toneAt(index + 1)}>
                {index + 1}
                {"\n"}
              </span>
            ))}
          </pre>
          <textarea
            aria-label="The playbook's YAML"
            wrap="off"
            spellCheck={false}
            readOnly={!isEditor}
            value={source}
            onChange={({ target }) => useUnsaved.setState({ [name]: { source: target.value, basedOn } })}
          />
        </div>
        <Problem error={save.error} />
        {isEditor && (
          <div className="row">
            <span className="muted grow">{unsaved && "Unsaved changes"}</span>
            {unsaved && <Button onClick={discard}>Discard</Button>}
            <Button
              tone="primary"
              busy={save.isPending}
              disabled={problems.length > 0 || (!unsaved && name !== NEW)}
              onClick={() => save.mutate()}
            >
              Save a new version
            </Button>
          </div>
        )}
      </div>
      <section className="stack tight playbook-rules" aria-label="Rules" tabIndex={0}>
        {problems.map(({ line, message }, index) => (
          <Callout key={index} tone="danger">
            <strong>Line {line}.</strong> {message}
          </Callout>
        ))}
        {warnings.map(({ line, message }, index) => (
          <Callout key={index} tone="warning">
            <strong>Line {line}.</strong> {message}
          </Callout>
        ))}
        <ClauseTypes />
        <Loaded query={check}>{({ playbook }) => playbook && <Rules playbook={playbook} />}</Loaded>
      </section>
    </div>
  );
}
