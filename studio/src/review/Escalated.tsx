import { FlagStatus } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { ScanService } from "@v1/scan_pb";
import { ArrowUpRight } from "lucide-react";
import { usePaged } from "../api/queries";
import { href } from "../shell/route";
import { Badge } from "../ui/Badge";
import { moment, spoken } from "../ui/format";
import { Table } from "../ui/layout";
import { Empty, Loaded, More } from "../ui/states";
import { toneOf } from "./scanning";

/** The flags of all contracts that wait for someone else's decision. */
export function Escalated() {
  const query = usePaged(ScanService.method.listFlags, { status: FlagStatus.ESCALATED }, (page) => page.flags);
  return (
    <>
      <Loaded query={query}>
        {(flags) =>
          flags.length ? (
            <Table label="Escalated flags" columns={["Flag", "Severity", "Contract", "Escalated by", "Note"]}>
              {flags.map((flag) => (
                <tr key={flag.id}>
                  <th scope="row">
                    <a className="link" href={href("review", "scan", flag.scanId, flag.id)}>
                      {spoken(flag.ruleId)}
                    </a>
                  </th>
                  <td>
                    <Badge tone={toneOf(flag.severity)}>{spoken(Severity[flag.severity])}</Badge>
                  </td>
                  <td>{flag.document}</td>
                  <td>
                    {flag.decidedBy}
                    <p className="muted small">{moment(flag.decidedAt)}</p>
                  </td>
                  <td>{flag.note}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty icon={ArrowUpRight} title="No flag is escalated" />
          )
        }
      </Loaded>
      <More query={query} />
    </>
  );
}
