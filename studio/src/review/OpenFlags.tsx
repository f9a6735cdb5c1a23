import type { Scan } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { Badge } from "../ui/Badge";
import { isOpen, toneOf } from "./scanning";

/** How many flags of each severity still wait for a decision. */
export function OpenFlags({ scan }: { scan: Scan }) {
  const open = [...Map.groupBy(scan.flags.filter(isOpen), (flag) => flag.severity)];
  if (scan.outdated) return <Badge>Outdated</Badge>;
  if (!open.length) return <Badge tone="good">{scan.flags.length ? "All decided" : "No flags"}</Badge>;
  return (
    <span className="row wrap">
      {open.map(([severity, flags]) => (
        <Badge key={severity} tone={toneOf(severity)}>
          {flags.length} {Severity[severity].toLowerCase()}
        </Badge>
      ))}
    </span>
  );
}
