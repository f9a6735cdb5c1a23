import { HistoryService, RunState, type StoredRun } from "@v1/history_pb";
import { useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { useEffect } from "react";
import { refresh, useAction, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { moment, spoken } from "../ui/format";
import { Warnings } from "../ui/states";

const { listRuns, getRun, cancelRun } = HistoryService.method;
const SHOWN = 3;
const TONES: Partial<Record<RunState, Tone>> = {
  [RunState.RUNNING]: "accent",
  [RunState.DONE]: "good",
  [RunState.FAILED]: "danger",
};

export const isRunning = (run: StoredRun) => run.state === RunState.RUNNING;

/** The caller's long runs of a kind: every one that is running, and the latest few. They outlive this page. */
export function useLongRuns(kind: string) {
  return useQuery({
    queryKey: ["long-runs", kind],
    queryFn: ({ signal }) => call(listRuns, { longKind: kind, pageSize: 20 }, signal),
    select: ({ runs }) => runs.filter((run, index) => index < SHOWN || isRunning(run)),
    refetchInterval: ({ state }) => (state.data?.runs.some(isRunning) ? 1000 : false),
  });
}

export function LongRuns({ kind, label }: { kind: string; label: string }) {
  const runs = useLongRuns(kind).data ?? [];
  const running = runs.filter(isRunning).length;
  // What a run has made appears when it ends.
  useEffect(() => () => void (running && refresh()), [running]);
  if (!runs.length) return null;
  return (
    <section className="card padded stack tight" aria-label={label}>
      {runs.map((run) => (
        <Row key={run.info!.id} run={run} />
      ))}
    </section>
  );
}

function Row({ run }: { run: StoredRun }) {
  const { id } = run.info!;
  const { done = 0, total = 0, detail = "" } = run.progress ?? {};
  const cancel = useAction(() => call(cancelRun, { id }));
  const ended = useRpc(getRun, { id }, { enabled: total > 0 && !isRunning(run), meta: { lasting: true } });
  const troubles = (ended.data?.run?.scanned ?? []).flatMap(({ document, error, warnings }) =>
    [error, ...warnings].filter(Boolean).map((trouble) => `${document || "A document"}: ${trouble}`),
  );
  return (
    <div className="stack tight">
      <div className="row wrap">
        <Badge tone={run.partial && !isRunning(run) ? "warning" : TONES[run.state]}>
          {spoken(RunState[run.state])}
        </Badge>
        <strong className="clip">{run.question}</strong>
        <span className="clip grow muted small">
          {[total > 0 && `${done} of ${total} done`, isRunning(run) && detail].filter(Boolean).join(" · ")}
        </span>
        <span className="nowrap muted small">{moment(run.createdAt)}</span>
        {isRunning(run) && (
          <Button className="compact" icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        )}
      </div>
      <Warnings warnings={run.state === RunState.FAILED ? [run.error, ...troubles] : troubles} />
    </div>
  );
}
