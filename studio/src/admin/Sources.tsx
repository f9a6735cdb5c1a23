import { AccessService } from "@v1/access_pb";
import { SourceService, type Source, type SyncOutcome } from "@v1/sources_pb";
import { FolderSync, Pencil, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { useAction, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Button, IconButton } from "../ui/Button";
import { Confirm, FormDialog } from "../ui/Dialog";
import { NumberField, SelectField, TextField } from "../ui/fields";
import { count, moment } from "../ui/format";
import { Disclosure, Section } from "../ui/layout";
import { Callout, Empty, Loaded } from "../ui/states";

const { listSources, setSource, deleteSource, syncSource } = SourceService.method;
const COUNTS = ["added", "replaced", "renamed", "deleted", "unchanged", "skipped"] as const;
const REFRESH_MS = 2000;

type Given = Pick<Source, "connection" | "location" | "minutes">;

export function Sources() {
  const query = useRpc(listSources, {});
  const [editing, setEditing] = useState<Given>();
  const { refetch } = query;
  const hasSources = !!query.data?.sources.length;
  useEffect(() => {
    const timer = hasSources ? setInterval(() => void refetch(), REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [hasSources, refetch]);
  const roots = query.data?.roots ?? [];
  return (
    <Section
      title="Synced sources"
      lead="A folder or a bucket that a connection is kept in step with."
      actions={
        <Button
          icon={Plus}
          disabled={!roots.length}
          onClick={() => setEditing({ connection: "", location: "", minutes: 60 })}
        >
          New source
        </Button>
      }
    >
      <Loaded query={query}>
        {({ sources }) =>
          sources.length ? (
            sources.map((source) => <Card key={source.connection} source={source} onEdit={() => setEditing(source)} />)
          ) : (
            <Empty icon={FolderSync} title="No sources yet">
              {roots.length
                ? `One may lie under ${roots.join(", ")}.`
                : "The operator first lists where they may lie, in CITEBUS_SOURCES__ROOTS."}
            </Empty>
          )
        }
      </Loaded>
      {editing && <SourceDialog given={editing} roots={roots} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function said(last: SyncOutcome) {
  const counts = COUNTS.filter((name) => last[name]).map((name) => `${last[name].toLocaleString()} ${name}`);
  return `Last sync ${moment(last.endedAt)}${counts.length ? `: ${counts.join(", ")}` : ""}.`;
}

function Card({ source, onEdit }: { source: Source; onEdit: () => void }) {
  const { connection, location, minutes, running, lastSync, failures, failureCount } = source;
  const sync = useAction(() => call(syncSource, { connection }));
  return (
    <section className="card padded stack tight" aria-label={`Source of ${connection}`}>
      <div className="row">
        <strong>{connection}</strong>
        <code className="clip grow">{location}</code>
        <Button icon={RefreshCw} className="compact" busy={!!running || sync.isPending} onClick={() => sync.mutate()}>
          Sync now
        </Button>
        <IconButton icon={Pencil} label={`Edit the source of ${connection}`} onClick={onEdit} />
        <Confirm
          title="Stop syncing?"
          submit="Stop"
          act={() => call(deleteSource, { connection })}
          trigger={(open) => <IconButton icon={Trash2} label={`Stop syncing ${connection}`} onClick={open} />}
        >
          The documents of <strong>{connection}</strong> stay as they are.
        </Confirm>
      </div>
      <p className="muted small">
        {minutes ? `Every ${count(minutes, "minute")}.` : "Only when asked."}{" "}
        {lastSync ? said(lastSync) : "Not synced yet."}
      </p>
      {lastSync?.problem && <Callout tone="danger">{lastSync.problem}</Callout>}
      {lastSync?.problem.includes("allow many deletions") && (
        <div>
          <Confirm
            title="Delete the documents whose files are gone?"
            submit="Sync and delete"
            act={() => call(syncSource, { connection, allowManyDeletions: true })}
            trigger={(open) => (
              <Button className="compact" onClick={open}>
                Allow many deletions
              </Button>
            )}
          >
            They are erased for good, with their flags and the decisions on those.
          </Confirm>
        </div>
      )}
      {failureCount > 0 && (
        <Disclosure title={`${count(failureCount, "file")} failed`}>
          <ul className="stack tight small">
            {failures.map(({ name, error }) => (
              <li key={name}>
                {name} <span className="muted">{error}</span>
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </section>
  );
}

function SourceDialog({ given, roots, onClose }: { given: Given; roots: string[]; onClose: () => void }) {
  const names = useRpc(AccessService.method.listConnections, {}).data?.connections.map(({ name }) => name) ?? [];
  const [connection, setConnection] = useState(given.connection);
  const [location, setLocation] = useState(given.location);
  const [minutes, setMinutes] = useState<number | undefined>(given.minutes || undefined);
  const save = () => call(setSource, { connection, location: location.trim(), minutes: minutes ?? 0 });
  return (
    <FormDialog
      title={given.connection ? `Source of ${given.connection}` : "New source"}
      submit="Save"
      act={save}
      onClose={onClose}
    >
      {!given.connection && (
        <SelectField
          label="Connection"
          required
          choices={[["", "Choose one"], ...names]}
          value={connection}
          onChange={setConnection}
        />
      )}
      <TextField
        label="Location"
        required
        help={`Under ${roots.join(", ")}.`}
        value={location}
        onChange={setLocation}
      />
      <NumberField
        label="Minutes between syncs"
        placeholder="Only when asked"
        min={1}
        step={1}
        value={minutes}
        onChange={setMinutes}
      />
    </FormDialog>
  );
}
