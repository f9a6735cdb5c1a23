import { AccessService } from "@v1/access_pb";
import { useState } from "react";
import { usePaged, useRpc } from "../api/queries";
import { SelectField, TextField } from "../ui/fields";
import { moment } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Loaded, More } from "../ui/states";

export function AuditLog() {
  const [principal, setPrincipal] = useState("");
  const [action, setAction] = useState("");
  const [subject, setSubject] = useState("");
  const principals = useRpc(AccessService.method.listPrincipals, {}).data?.principals ?? [];
  const wanted = { principal, action: action.trim(), subject: subject.trim() };
  const query = usePaged(AccessService.method.listAuditEntries, wanted, (page) => page.entries);
  return (
    <Section
      title="Audit log"
      lead="Each change to access, documents, definitions and flags, and each download. No entry is ever removed."
    >
      <div className="fields">
        <SelectField
          label="Who"
          choices={[["", "Anyone"], ...principals.map(({ name }) => name)]}
          value={principal}
          onChange={setPrincipal}
        />
        <TextField label="Action" placeholder="document, or document.delete" value={action} onChange={setAction} />
        <TextField label="Subject holds" value={subject} onChange={setSubject} />
      </div>
      <Loaded query={query}>
        {(entries) => (
          <Table label="Audit log" columns={["When", "Who", "Action", "Subject", "Detail"]}>
            {entries.map((entry) => (
              <tr key={entry.number}>
                <td className="nowrap muted small">{moment(entry.at)}</td>
                <td>{entry.principal || "Citebus"}</td>
                <td className="mono nowrap">{entry.action}</td>
                <td>{entry.subject}</td>
                <td className="muted">{entry.detail}</td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
      <More query={query} />
    </Section>
  );
}
