import type { RevisionInfo } from "@v1/definitions_pb";
import { PipelineService, type Draft } from "@v1/pipelines_pb";
import { Download } from "lucide-react";
import { useState } from "react";
import { useAction, usePaged, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { endLayout } from "../pipelines/liveLayout";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm, Dialog, FormDialog } from "../ui/Dialog";
import { download } from "../ui/files";
import { moment, spoken } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Loaded, More } from "../ui/states";
import { announce } from "./ApplyDialog";
import { Diff, useDiff } from "./Diff";
import { DraftBadge, isWaiting, useDrafts } from "./drafts";

const { discardDraft, getLayout, getRevision, listRevisions, rollback } = PipelineService.method;

export function Revisions() {
  const drafts = useDrafts();
  const revisions = usePaged(listRevisions, {}, (page) => page.revisions);
  return (
    <>
      <Section title="Waiting for Apply" lead="No question runs on a draft until it is applied.">
        <Loaded query={drafts}>{(all) => <Waiting drafts={all.drafts.filter(isWaiting)} />}</Loaded>
      </Section>
      <Section
        title="Revisions"
        lead="A revision never changes. A rollback makes a new one with an earlier one's content."
      >
        <Loaded query={revisions}>
          {(all) => (
            <Table label="Revisions" columns={["Revision", "Note", "By", "Made", ""]}>
              {all.map((revision, index) => (
                <Row key={revision.number} revision={revision} active={!index} />
              ))}
            </Table>
          )}
        </Loaded>
        <More query={revisions} />
      </Section>
    </>
  );
}

function Waiting({ drafts }: { drafts: Draft[] }) {
  const live = useRpc(getLayout, {}).data?.state?.live;
  const end = useAction(endLayout);
  if (!drafts.length && !live) return <p className="card padded muted">Everything is applied.</p>;
  return (
    <Table label="Drafts" columns={["Name", "Kind", "State", "Saved by", ""]}>
      {drafts.map((draft) => (
        <tr key={`${draft.kind}/${draft.name}`}>
          <th scope="row">{draft.name}</th>
          <td>{spoken(draft.kind)}</td>
          <td>
            <DraftBadge draft={draft} />
          </td>
          <td>{draft.savedBy}</td>
          <td className="actions">
            <Confirm
              title="Discard this draft?"
              submit="Discard"
              act={() => call(discardDraft, { kind: draft.kind, name: draft.name })}
              trigger={(open) => (
                <Button className="compact" onClick={open}>
                  Discard
                </Button>
              )}
            >
              The change to <strong>{draft.name}</strong> is forgotten.
            </Confirm>
          </td>
        </tr>
      ))}
      {live && (
        <tr>
          <th scope="row">balanced</th>
          <td>Live layout</td>
          <td>
            <Badge tone="warning">In force</Badge>
          </td>
          <td />
          <td className="actions">
            <Button className="compact" busy={end.isPending} onClick={() => end.mutate()}>
              End layout
            </Button>
          </td>
        </tr>
      )}
    </Table>
  );
}

function Row({ revision, active }: { revision: RevisionInfo; active: boolean }) {
  const { number } = revision;
  const [shown, setShown] = useState<"changes" | "rollback">();
  const close = () => setShown(undefined);
  const save = useAction(async () => download(`revision-${number}.yaml`, (await call(getRevision, { number })).yaml));
  return (
    <tr>
      <th scope="row">
        <span className="row nowrap">
          {number}
          {active && <Badge tone="good">Active</Badge>}
        </span>
      </th>
      <td>{revision.note}</td>
      <td>{revision.author || "Citebus"}</td>
      <td className="nowrap muted small">{moment(revision.createdAt)}</td>
      <td className="actions">
        {number > 1 && (
          <Button tone="quiet" className="compact" onClick={() => setShown("changes")}>
            Changes
          </Button>
        )}
        {!active && (
          <Button tone="quiet" className="compact" onClick={() => setShown("rollback")}>
            Roll back…
          </Button>
        )}
        <IconButton icon={Download} label={`Export revision ${number}`} onClick={() => save.mutate()} />
        {shown === "changes" && (
          <Dialog wide title={`What revision ${number} changed`} onClose={close}>
            <div className="dialog-body stack">
              <Between before={number - 1} after={number} />
            </div>
          </Dialog>
        )}
        {shown === "rollback" && (
          <FormDialog
            wide
            title={`Roll back to revision ${number}?`}
            submit="Roll back"
            act={() => call(rollback, { number }).then(announce)}
            onClose={close}
          >
            <Between before={0} after={number} />
          </FormDialog>
        )}
      </td>
    </tr>
  );
}

function Between({ before, after }: { before: number; after: number }) {
  return <Diff query={useDiff(before, after)} />;
}
