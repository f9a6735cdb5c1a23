import { SystemService } from "@v1/system_pb";
import { BookOpen, RotateCcw, ShieldCheck } from "lucide-react";
import { useAction } from "../api/queries";
import { call } from "../api/transport";
import { LongRuns } from "../runs/LongRuns";
import { Button } from "../ui/Button";
import { count } from "../ui/format";
import { Callout, Warnings } from "../ui/states";

/** Checks the stored data, rebuilds the indexes, and reads again the documents that an older reader read. */
export function Upkeep({ outdated }: { outdated: number }) {
  const reread = useAction(() => call(SystemService.method.reread, {}));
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
        {outdated > 0 && (
          <Button icon={BookOpen} busy={reread.isPending} onClick={() => reread.mutate()}>
            Read {count(outdated, "older document")} again
          </Button>
        )}
      </div>
      <Warnings warnings={found?.faults.map(({ message }) => message)} />
      {found && !found.faults.length && (
        <Callout>The catalog, the indexes and {count(found.originals, "original file")} are whole.</Callout>
      )}
      <LongRuns kind="reindex" label="Rebuilds" />
      <LongRuns kind="reread" label="Readings" />
    </>
  );
}
