/** What a run's stage events mean for the canvas. */
import { StageState, type StageEvent } from "@v1/query_pb";
import { isUnderWay } from "../runs/turn";
import { countsOf } from "../runs/Waterfall";

export type Status = "idle" | "active" | "done" | "error";

export const eventOf = (id: string, events: StageEvent[]) => events.findLast((event) => event.node === id);

export function statusOf(event: StageEvent | undefined, running: boolean): Status {
  if (!event || event.state === StageState.SKIPPED) return "idle";
  if (isUnderWay(event)) return running ? "active" : "idle";
  return event.state === StageState.FINISHED ? "done" : "error";
}

/** The query that a stage handed on, or else how much. */
export function payloadOf(event: StageEvent) {
  return event.counts.queries
    ? (/["“](.+?)["”]/.exec(event.preview)?.[1] ?? event.preview)
    : countsOf(event) || event.preview;
}
