import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { AccessService, type Key } from "@v1/access_pb";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useMe, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Confirm, Dialog, FormDialog } from "../ui/Dialog";
import { NumberField, SelectField, TextField } from "../ui/fields";
import { moment } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Callout, Loaded } from "../ui/states";

const { listKeys, listPrincipals, createKey, revokeKey } = AccessService.method;
const DAY_MS = 86_400_000;

function stateOf(key: Key) {
  if (key.revokedAt) return "Revoked";
  return key.expiresAt && timestampMs(key.expiresAt) < Date.now() ? "Expired" : "Active";
}

export function Keys() {
  const query = useRpc(listKeys, {});
  const own = useMe().data?.keyId;
  const [creating, setCreating] = useState(false);
  const [secret, setSecret] = useState("");
  return (
    <Section
      title="Keys"
      lead="A key is shown once, and stored as a hash. Sessions are listed here too, and revoking one ends it."
      actions={
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New key
        </Button>
      }
    >
      <Loaded query={query}>
        {({ keys }) => (
          <Table label="Keys" columns={["Principal", "Label", "State", "Made", "Expires", ""]}>
            {keys.map((key) => (
              <tr key={key.id}>
                <th scope="row">{key.principal}</th>
                <td>{key.label}</td>
                <td>
                  <Badge tone={stateOf(key) === "Active" ? "good" : "neutral"}>{stateOf(key)}</Badge>
                </td>
                <td className="nowrap muted small">{moment(key.createdAt)}</td>
                <td className="nowrap muted small">{moment(key.expiresAt) || "Never"}</td>
                <td className="actions">
                  {key.id === own ? (
                    <span className="muted small">Your key</span>
                  ) : (
                    stateOf(key) === "Active" && (
                      <Confirm
                        title="Revoke this key?"
                        submit="Revoke"
                        act={() => call(revokeKey, { id: key.id })}
                        trigger={(open) => (
                          <Button className="compact" onClick={open}>
                            Revoke
                          </Button>
                        )}
                      >
                        This key of <strong>{key.principal}</strong> stops working at once.
                      </Confirm>
                    )
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      {creating && <NewKey onMade={setSecret} onClose={() => setCreating(false)} />}
      {secret && <Secret secret={secret} onClose={() => setSecret("")} />}
    </Section>
  );
}

function NewKey({ onMade, onClose }: { onMade: (secret: string) => void; onClose: () => void }) {
  const names =
    useRpc(listPrincipals, {})
      .data?.principals.filter((each) => !each.fromProvider)
      .map(({ name }) => name) ?? [];
  const [principal, setPrincipal] = useState("");
  const [label, setLabel] = useState("");
  const [days, setDays] = useState<number | undefined>(90);
  async function make() {
    const expiresAt = days ? timestampFromMs(Date.now() + days * DAY_MS) : undefined;
    onMade((await call(createKey, { principal, label, expiresAt })).secret);
  }
  return (
    <FormDialog title="New key" submit="Create" act={make} onClose={onClose}>
      <SelectField
        label="Principal"
        required
        choices={[["", "Choose one"], ...names]}
        value={principal}
        onChange={setPrincipal}
      />
      <TextField label="Label" placeholder="Optional" value={label} onChange={setLabel} />
      <NumberField
        label="Days until it expires"
        placeholder="Never"
        min={1}
        max={36500}
        step={1}
        value={days}
        onChange={setDays}
      />
    </FormDialog>
  );
}

function Secret({ secret, onClose }: { secret: string; onClose: () => void }) {
  const shown = { readOnly: true, className: "mono", onChange: () => {} };
  const link = new URL(`#${new URLSearchParams({ token: secret })}`, location.href).href;
  return (
    <Dialog title="The new key" onClose={onClose}>
      <div
        className="dialog-body stack"
        onFocus={({ target }) => target instanceof HTMLInputElement && target.select()}
      >
        <Callout tone="warning">Copy it now. It cannot be shown again.</Callout>
        <TextField label="Key" value={secret} {...shown} />
        <TextField label="A link that signs in with it" value={link} {...shown} />
      </div>
      <footer>
        <Button tone="primary" onClick={onClose}>
          Done
        </Button>
      </footer>
    </Dialog>
  );
}
