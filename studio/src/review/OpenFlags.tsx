import type { Scan } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { Badge } from "../ui/Badge";
import { count } from "../ui/format";
import { isOpen, toneOf, uncheckedRules } from "./scanning";

/** How many flags of each severity still wait for a decision, and how many rules could not be checked. */
export function OpenFlags({ scan }: { scan: Scan }) {
  const open = [...Map.groupBy(scan.flags.filter(isOpen), (flag) => flag.severity)];
  const unchecked = uncheckedRules(scan).length;
  if (scan.outdated) return <Badge>Outdated</Badge>;
  if (!open.length && !unchecked) return <Badge tone="good">{scan.flags.length ? "All decided" : "No flags"}</Badge>;
  return (
    <span className="row wrap">
      {open.map(([severity, flags]) => (
        <Badge key={severity} tone={toneOf(severity)}>
          {flags.length} {Severity[severity].toLowerCase()}
        </Badge>
      ))}
      {unchecked > 0 && <Badge tone="warning">{count(unchecked, "rule")} not checked</Badge>}
    </span>
  );
}
