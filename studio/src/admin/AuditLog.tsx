import { AccessService } from "@v1/access_pb";
import { usePaged } from "../api/queries";
import { moment } from "../ui/format";
import { Section, Table } from "../ui/layout";
import { Loaded, More } from "../ui/states";

export function AuditLog() {
  const query = usePaged(AccessService.method.listAuditEntries, {}, (page) => page.entries);
  return (
    <Section title="Audit log" lead="Each change to access, definitions and flags. No entry is ever removed.">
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
