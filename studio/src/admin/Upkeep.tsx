import { SystemService } from "@v1/system_pb";
import { RotateCcw, ShieldCheck } from "lucide-react";
import { useAction } from "../api/queries";
import { call } from "../api/transport";
import { LongRuns } from "../runs/LongRuns";
import { Button } from "../ui/Button";
import { count } from "../ui/format";
import { Callout, Warnings } from "../ui/states";

/** Checks the stored data, and rebuilds the indexes. */
export function Upkeep() {
  const check = useAction(() => call(SystemService.method.check, {}));
  const reindex = useAction(() => call(SystemService.method.reindex, {}));
  const found = check.data;
  return (
    <>
      <div className="row wrap">
        <Button icon={ShieldCheck} busy={check.isPending} onClick={() => check.mutate()}>
          Check for damage
        </Button>
        <Button icon={RotateCcw} busy={reindex.isPending} onClick={() => reindex.mutate()}>
          Rebuild the indexes
        </Button>
      </div>
      <Warnings warnings={found?.faults.map(({ message }) => message)} />
      {found && !found.faults.length && (
        <Callout>The catalog, the indexes and {count(found.originals, "original file")} are whole.</Callout>
      )}
      <LongRuns kind="reindex" label="Rebuilds" />
    </>
  );
}
