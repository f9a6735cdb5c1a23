import { create } from "@bufbuild/protobuf";
import { AccessService, ConnectionSchema, Sensitivity, type Connection } from "@v1/access_pb";
import { FolderLock, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm, FormDialog } from "../ui/Dialog";
import { enumChoices, SelectField, Switch, TextField } from "../ui/fields";
import { spoken } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";

const { listConnections, setConnection, deleteConnection } = AccessService.method;
const BLANK = create(ConnectionSchema, { sensitivity: Sensitivity.INTERNAL });

export function Connections() {
  const query = useRpc(listConnections, {});
  const [editing, setEditing] = useState<Connection>();
  return (
    <Section
      title="Connections"
      lead="A source of documents. Its compartment and sensitivity decide who may read them."
      actions={
        <Button icon={Plus} onClick={() => setEditing(BLANK)}>
          New connection
        </Button>
      }
    >
      <Loaded query={query}>
        {({ connections }) =>
          connections.length ? (
            <Table label="Connections" columns={["Name", "Compartment", "Sensitivity", "Use", ""]}>
              {connections.map((connection) => (
                <tr key={connection.name}>
                  <th scope="row">{connection.name}</th>
                  <td>{connection.compartment}</td>
                  <td>
                    {connection.unlabelled ? (
                      <Badge
                        tone="warning"
                        title="Open only to grants that name its compartment, and to grants on everything up to restricted."
                      >
                        Unlabelled
                      </Badge>
                    ) : (
                      <Badge tone={connection.sensitivity > Sensitivity.INTERNAL ? "warning" : "neutral"}>
                        {spoken(Sensitivity[connection.sensitivity])}
                      </Badge>
                    )}
                  </td>
                  <td>{connection.review ? "Review only" : "Searched"}</td>
                  <td className="actions">
                    <IconButton
                      icon={Pencil}
                      label={`Edit ${connection.name}`}
                      onClick={() => setEditing(connection)}
                    />
                    <Confirm
                      title="Delete this connection?"
                      submit="Delete"
                      act={() => call(deleteConnection, { name: connection.name })}
                      trigger={(open) => (
                        <IconButton icon={Trash2} label={`Delete ${connection.name}`} onClick={open} />
                      )}
                    >
                      <strong>{connection.name}</strong> can be deleted once it has no documents.
                    </Confirm>
                  </td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty icon={FolderLock} title="No connections yet">
              The first upload makes one, or you can make it here.
            </Empty>
          )
        }
      </Loaded>
      {editing && <ConnectionDialog given={editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function ConnectionDialog({ given, onClose }: { given: Connection; onClose: () => void }) {
  const [connection, setValue] = useState(given);
  const set = (change: Partial<Connection>) => setValue({ ...connection, ...change });
  async function save() {
    const name = given.name || connection.name.trim();
    const compartment =
      connection.compartment === given.compartment ? given.compartment : connection.compartment.trim();
    const changed = { ...connection, name, compartment: compartment || name };
    await call(setConnection, { connection: changed, basedOn: given.name ? given : {} });
  }
  return (
    <FormDialog
      title={given.name ? `Connection: ${given.name}` : "New connection"}
      submit="Save"
      act={save}
      onClose={onClose}
    >
      {!given.name && <TextField label="Name" required value={connection.name} onChange={(name) => set({ name })} />}
      <TextField
        label="Compartment"
        placeholder="The same as its name"
        value={connection.compartment}
        onChange={(compartment) => set({ compartment })}
      />
      <SelectField
        label="Sensitivity"
        help="A change holds at once, for all of its documents."
        choices={enumChoices(Sensitivity)}
        value={String(connection.sensitivity)}
        onChange={(level) => set({ sensitivity: Number(level) })}
      />
      {!given.name && (
        <Switch
          label="For review only: no search sees its documents"
          checked={!!connection.review}
          onChange={(review) => set({ review })}
        />
      )}
    </FormDialog>
  );
}
