import { create } from "@bufbuild/protobuf";
import { AccessService, GrantSchema, PrincipalSchema, Sensitivity, type Grant, type Principal } from "@v1/access_pb";
import { Role } from "@v1/options_pb";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm, FormDialog } from "../ui/Dialog";
import { enumChoices, SelectField, TextField, useTyped } from "../ui/fields";
import { spoken } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Loaded } from "../ui/states";
import { refuseTaken } from "./drafts";

const { listPrincipals, setPrincipal, deletePrincipal } = AccessService.method;
const EVERYTHING = create(GrantSchema, { compartments: ["*"], ceiling: Sensitivity.INTERNAL });
const BLANK = create(PrincipalSchema, { role: Role.READER, grants: [EVERYTHING] });
const ABILITIES = [
  "",
  "Asks, searches and reads.",
  "Also adds and deletes documents, and reviews contracts.",
  "Also manages access, pipelines and revisions.",
];

function said({ compartments, ceiling }: Grant) {
  return `${compartments.includes("*") ? "Everything" : compartments.join(", ")} up to ${Sensitivity[ceiling].toLowerCase()}`;
}

export function Principals() {
  const query = useRpc(listPrincipals, {});
  const [editing, setEditing] = useState<Principal>();
  return (
    <Section
      title="Principals"
      lead="People and programs. Each sees what any one of its grants allows."
      actions={
        <Button icon={Plus} onClick={() => setEditing(BLANK)}>
          New principal
        </Button>
      }
    >
      <Loaded query={query}>
        {({ principals }) => (
          <Table label="Principals" columns={["Name", "Role", "May read", ""]}>
            {principals.map((principal) => (
              <tr key={principal.name}>
                <th scope="row">{principal.name}</th>
                <td>{spoken(Role[principal.role])}</td>
                <td>
                  <div className="row wrap">
                    {principal.grants.map((grant, index) => (
                      <Badge key={index}>{said(grant)}</Badge>
                    ))}
                    {!principal.grants.length && <span className="muted">Nothing</span>}
                  </div>
                </td>
                <td className="actions">
                  <IconButton icon={Pencil} label={`Edit ${principal.name}`} onClick={() => setEditing(principal)} />
                  <Confirm
                    title="Delete this principal?"
                    submit="Delete"
                    act={() => call(deletePrincipal, { name: principal.name })}
                    trigger={(open) => (
                      <IconButton
                        icon={Trash2}
                        label={`Delete ${principal.name}`}
                        disabled={principal.name === "admin"}
                        onClick={open}
                      />
                    )}
                  >
                    The keys, runs, conversations and attachments of <strong>{principal.name}</strong> are erased for
                    good.
                  </Confirm>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      {editing && (
        <PrincipalDialog given={editing} others={query.data?.principals ?? []} onClose={() => setEditing(undefined)} />
      )}
    </Section>
  );
}

function PrincipalDialog({ given, others, onClose }: { given: Principal; others: Principal[]; onClose: () => void }) {
  const [principal, setValue] = useState(given);
  const set = (change: Partial<Principal>) => setValue({ ...principal, ...change });
  const { grants } = principal;
  async function save() {
    if (!given.name) refuseTaken("principal", principal.name, others);
    await call(setPrincipal, { principal, clearGrants: true });
  }
  return (
    <FormDialog
      title={given.name ? `Principal: ${given.name}` : "New principal"}
      submit="Save"
      act={save}
      onClose={onClose}
    >
      {!given.name && <TextField label="Name" required value={principal.name} onChange={(name) => set({ name })} />}
      <SelectField
        label="Role"
        help={ABILITIES[principal.role]}
        choices={enumChoices(Role)}
        value={String(principal.role)}
        onChange={(role) => set({ role: Number(role) })}
      />
      {grants.map((grant, index) => (
        <GrantRow
          key={index}
          grant={grant}
          onChange={(changed) => set({ grants: grants.with(index, changed) })}
          onRemove={() => set({ grants: grants.toSpliced(index, 1) })}
        />
      ))}
      <Button icon={Plus} onClick={() => set({ grants: [...grants, { ...EVERYTHING, compartments: [] }] })}>
        Add a grant
      </Button>
    </FormDialog>
  );
}

function GrantRow({
  grant,
  onChange,
  onRemove,
}: {
  grant: Grant;
  onChange: (grant: Grant) => void;
  onRemove: () => void;
}) {
  const parse = (text: string) =>
    text
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean);
  const typed = useTyped(
    grant.compartments,
    (names) => names.join(", "),
    parse,
    (compartments) => onChange({ ...grant, compartments }),
  );
  return (
    <div className="grant">
      <TextField label="Compartments" required help="With commas between, or * for all." {...typed} />
      <SelectField
        label="Up to"
        choices={enumChoices(Sensitivity)}
        value={String(grant.ceiling)}
        onChange={(level) => onChange({ ...grant, ceiling: Number(level) })}
      />
      <IconButton icon={Trash2} label="Remove the grant" onClick={onRemove} />
    </div>
  );
}
