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
import { enumChoices, LinesField, SelectField, TextField } from "../ui/fields";
import { spoken } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Loaded } from "../ui/states";

const { listPrincipals, setPrincipal, deletePrincipal } = AccessService.method;
const NEW_GRANT = create(GrantSchema, { ceiling: Sensitivity.INTERNAL });
const BLANK = create(PrincipalSchema, { role: Role.READER });
const ABILITIES = [
  "",
  "Asks, searches and reads.",
  "Also adds and deletes documents, and reviews contracts.",
  "Also manages access, pipelines and revisions.",
];

function said({ compartments, ceiling }: Grant) {
  const names = compartments.map((name) => (name.includes(",") ? `“${name}”` : name));
  return `${compartments.includes("*") ? "Everything" : names.join(", ")} up to ${Sensitivity[ceiling].toLowerCase()}`;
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
                <th scope="row">
                  {principal.name}{" "}
                  {principal.fromProvider && (
                    <Badge title="Their groups at the identity provider decide.">Single sign-on</Badge>
                  )}
                </th>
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
                  <IconButton
                    icon={Pencil}
                    label={`Edit ${principal.name}`}
                    disabled={principal.fromProvider}
                    onClick={() => setEditing(principal)}
                  />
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
      {editing && <PrincipalDialog given={editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function PrincipalDialog({ given, onClose }: { given: Principal; onClose: () => void }) {
  const [principal, setValue] = useState(given);
  const set = (change: Partial<Principal>) => setValue({ ...principal, ...change });
  const { grants } = principal;
  async function save() {
    await call(setPrincipal, { principal, clearGrants: true, basedOn: given.name ? given : {} });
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
      {!grants.length && <p className="muted">With no grant, it may read nothing.</p>}
      {grants.map((grant, index) => (
        <GrantRow
          key={index}
          grant={grant}
          onChange={(changed) => set({ grants: grants.with(index, changed) })}
          onRemove={() => set({ grants: grants.toSpliced(index, 1) })}
        />
      ))}
      <Button icon={Plus} onClick={() => set({ grants: [...grants, NEW_GRANT] })}>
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
  return (
    <div className="grant">
      <LinesField
        label="Compartments"
        required
        rows={2}
        help="One on each line, or * for all."
        value={grant.compartments}
        onChange={(compartments) => onChange({ ...grant, compartments })}
      />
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
