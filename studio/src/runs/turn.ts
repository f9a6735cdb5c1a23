import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Tally } from "@v1/answering_pb";
import type { Citation, FinalPrompt, Focus, Passage } from "@v1/artifacts_pb";
import type { StoredRun } from "@v1/history_pb";
import {
  QueryService,
  StageState,
  type AskResponse,
  type RunInfo,
  type RunOptionsSchema,
  type StageEvent,
} from "@v1/query_pb";
import { create } from "zustand";
import { ApiError, stream, UNREACHABLE } from "../api/transport";

export const DEFAULT_PIPELINE = "balanced";
export type Options = Exclude<MessageInitShape<typeof RunOptionsSchema>, { $typeName: string }>;

/** A question and what has come of it, whether it is running or was stored. */
export interface Turn {
  question: string;
  answer: string;
  citations: Citation[];
  warnings: string[];
  /** Absent for a stored turn, whose details are read when they are wanted. */
  events?: StageEvent[];
  evidence?: Passage[];
  attachments?: string[];
  /** What it is doing, while it runs. */
  activity?: string;
  stopped?: boolean;
  error?: string;
  partial?: boolean;
  withheld?: boolean;
  traceId?: string;
  run?: RunInfo;
  finalPrompt?: FinalPrompt;
  focus?: Focus;
  tally?: Tally;
}

/** The stage events of the latest run of the default pipeline, which the canvas shows. */
export const useLatestRun = create<{ events: StageEvent[]; running: boolean }>(() => ({ events: [], running: false }));

export const isUnderWay = ({ state }: StageEvent) => state === StageState.STARTED || state === StageState.PROGRESS;

const ACTIVITIES: Record<string, string> = {
  dense: "Searching",
  sparse: "Searching",
  rerank: "Ranking the passages",
  scan: "Scanning",
  answer: "Writing the answer",
};

export function newTurn(question: string): Turn {
  return { question, answer: "", citations: [], warnings: [], events: [], evidence: [], activity: "Starting" };
}

export function storedTurn(run: StoredRun): Turn {
  const stopped = run.error === "It was cancelled.";
  return { ...run, run: run.info, stopped, error: stopped ? "" : run.error };
}

function advanced(turn: Turn, { event }: AskResponse): Turn {
  switch (event.case) {
    case "stage": {
      const activity = (isUnderWay(event.value) && ACTIVITIES[event.value.service]) || turn.activity;
      return { ...turn, events: [...turn.events!, event.value], activity };
    }
    case "evidence":
      return { ...turn, evidence: event.value.passages };
    case "token":
      return { ...turn, answer: turn.answer + event.value };
    case "result":
      return {
        ...turn,
        ...event.value,
        evidence: event.value.hits.length ? event.value.hits : turn.evidence,
        activity: "",
      };
    default:
      return turn;
  }
}

export function ended(turn: Turn, error: unknown, signal: AbortSignal): Turn {
  return { ...turn, activity: "", ...(signal.aborted ? { stopped: true } : { error: (error as Error).message }) };
}

/** Shows the turn at each change. A failure or a stop is the turn's last state, and is not thrown. */
export async function ask(turn: Turn, options: Options, signal: AbortSignal, show: (turn: Turn) => void) {
  const onCanvas = (options.pipeline || DEFAULT_PIPELINE) === DEFAULT_PIPELINE;
  function change(next: Turn) {
    show((turn = next));
    if (onCanvas) useLatestRun.setState({ events: turn.events, running: !!turn.activity });
  }
  try {
    for await (const response of stream(QueryService.method.ask, { question: turn.question, options }, signal)) {
      change(advanced(turn, response));
    }
    if (turn.activity) throw new ApiError(UNREACHABLE);
  } catch (error) {
    change(ended(turn, error, signal));
  }
}
