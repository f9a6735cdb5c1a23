import type { Definitions, Mode, Prompt, Tool } from "@v1/definitions_pb";
import { PipelineService } from "@v1/pipelines_pb";
import { Pencil, Plus, SquareDashed, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../api/transport";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { spoken } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { notify } from "../ui/notices";
import { Callout, Empty, Loaded } from "../ui/states";
import { DeleteDefinition, DraftBadge, refuseTaken, useDrafts } from "./drafts";

interface Kinds {
  tool: Tool;
  prompt: Prompt;
  mode: Mode;
}

export interface FormProps<T> {
  value: T;
  all: Definitions;
  set: (change: Partial<T>) => void;
}

interface Props<K extends keyof Kinds> {
  kind: K;
  title: string;
  lead: string;
  blank: Kinds[K];
  /** Its type, and a line about it. */
  describe: (definition: Kinds[K]) => [string, string];
  Form: (props: FormProps<Kinds[K]>) => ReactNode;
}

/** The definitions of one kind. Editing one shows what it would affect. */
export function DefinitionList<K extends keyof Kinds>({ kind, title, lead, blank, describe, Form }: Props<K>) {
  const query = useDrafts();
  const [editing, setEditing] = useState<Kinds[K]>();
  const all = query.data?.definitions;
  const definitions = (all?.[`${kind}s`] ?? []) as Kinds[K][];
  const draftOf = (name: string) => query.data?.drafts.find((draft) => draft.kind === kind && draft.name === name);
  const rows = definitions.map((definition) => {
    const { name } = definition;
    const [type, line] = describe(definition);
    return (
      <tr key={name}>
        <th scope="row">
          {name}
          <p className="muted small excerpt-lines">{line}</p>
        </th>
        <td>{type}</td>
        {kind !== "mode" && (
          <td>
            <Users keys={draftOf(name)?.boundTo} />
          </td>
        )}
        <td className="nowrap">
          <DraftBadge draft={draftOf(name)} />
        </td>
        <td className="actions">
          <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setEditing(definition)} />
          <DeleteDefinition
            kind={kind}
            name={name}
            trigger={(open) => <IconButton icon={Trash2} label={`Delete ${name}`} onClick={open} />}
          />
        </td>
      </tr>
    );
  });
  return (
    <Section
      title={title}
      lead={lead}
      actions={
        <Button icon={Plus} onClick={() => setEditing(blank)}>
          New {kind}
        </Button>
      }
    >
      <Loaded query={query}>
        {() =>
          rows.length ? (
            <Table
              label={title}
              columns={["Name", ...(kind === "mode" ? ["Policy"] : ["Type", "Used by"]), "State", ""]}
            >
              {rows}
            </Table>
          ) : (
            <Empty icon={SquareDashed} title={`No ${kind}s yet`}>
              Make one, and then choose it in a pipeline or a mode.
            </Empty>
          )
        }
      </Loaded>
      {editing && <DefinitionDialog kind={kind} start={editing} Form={Form} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

interface DialogProps<K extends keyof Kinds> extends Pick<Props<K>, "kind" | "Form"> {
  /** One with no etag is new. */
  start: Kinds[K];
  onClose: () => void;
}

export function DefinitionDialog<K extends keyof Kinds>({ kind, start, Form, onClose }: DialogProps<K>) {
  const { data } = useDrafts();
  const [value, setValue] = useState(start);
  const all = data?.definitions;
  if (!all) return null;
  const affected = value.etag
    ? data.drafts.find((each) => each.kind === kind && each.name === value.name)?.boundTo
    : [];

  async function save() {
    const name = value.name.trim();
    if (!value.etag) refuseTaken(kind, name, all![`${kind}s`]);
    const { warnings } = await call(PipelineService.method.saveDrafts, {
      definitions: { [`${kind}s`]: [{ ...value, name }] },
    });
    notify(["The draft is saved.", ...warnings].join(" "), warnings.length ? "danger" : "good");
  }
  return (
    <FormDialog
      wide
      title={value.etag ? `${spoken(kind)}: ${value.name}` : `New ${kind}`}
      submit="Save draft"
      act={save}
      onClose={onClose}
    >
      {!!affected?.length && (
        <Callout tone="warning">
          <div className="row wrap">
            A change affects <Users keys={affected} />
          </div>
        </Callout>
      )}
      {!value.etag && (
        <TextField label="Name" required value={value.name} onChange={(name) => setValue({ ...value, name })} />
      )}
      <Form value={value} all={all} set={(change) => setValue({ ...value, ...change })} />
    </FormDialog>
  );
}

function Users({ keys = [] }: { keys?: string[] }) {
  if (!keys.length) return <span className="muted">Nothing</span>;
  return (
    <span className="row wrap">
      {keys.map((key) => (
        <Badge key={key} tone="accent">
          {key}
        </Badge>
      ))}
    </span>
  );
}
