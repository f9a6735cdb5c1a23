import type { MessageInitShape } from "@bufbuild/protobuf";
import { HistoryService, RunState } from "@v1/history_pb";
import type { StageEvent } from "@v1/query_pb";
import { ResearchService, type ResearchRequestSchema } from "@v1/research_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { ApiError, call, replies, stream, UNREACHABLE, withFiles } from "../api/transport";
import { notify } from "../ui/notices";

const { research } = ResearchService.method;
const { watchRun, cancelRun } = HistoryService.method;
const RETRY_MS = 2000;

interface Run {
  topic: string;
  events: StageEvent[];
  /** While it runs. */
  stop?: () => void;
  reportId?: string;
  error?: Error;
}

/** The run that is shown. The gateway carries it out, whether or not this page stays open. */
export const useResearch = create<{ run?: Run }>(() => ({}));

function show(change: Partial<Run>) {
  useResearch.setState(({ run }) => ({ run: { topic: "", events: [], ...run, ...change } }));
}

export async function startResearch(request: MessageInitShape<typeof ResearchRequestSchema>, files: File[]) {
  const sending = new AbortController();
  const topic = request.topic ?? "";
  useResearch.setState({ run: { topic, events: [], stop: () => sending.abort() } });
  try {
    const first = { ...request, detach: true } as typeof request;
    const body = await withFiles(research.input, first, files, (data, name) => ({ file: { data, name } }));
    for await (const { runId } of replies(research, body, sending.signal)) return await follow(runId, topic);
    throw new ApiError(UNREACHABLE);
  } catch (error) {
    show({ stop: undefined, error: sending.signal.aborted ? undefined : (error as Error) });
  }
}

/** Shows a stored run until it ends. It waits out a gateway that is down, since another takes the run over. */
export async function follow(id: string, topic: string) {
  const stop = () => void call(cancelRun, { id }).catch((error: Error) => notify(error.message, "danger"));
  useResearch.setState({ run: { topic, events: [], stop } });
  void refresh();
  let outcome: Partial<Run> | undefined;
  while (!outcome) {
    outcome = await watch(id).catch((error: ApiError) => (error.code === "unavailable" ? undefined : { error }));
    if (!outcome) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  show({ ...outcome, stop: undefined });
  await refresh();
}

/** Gives nothing if the stream breaks off before the run has ended. */
async function watch(id: string): Promise<Partial<Run> | undefined> {
  const events: StageEvent[] = [];
  for await (const { event } of stream(watchRun, { id })) {
    if (event.case === "stage") {
      events.push(event.value);
      show({ events: [...events] });
    }
    if (event.case !== "run") continue;
    if (event.value.state === RunState.DONE) return { reportId: id };
    if (event.value.state === RunState.FAILED) return { error: new ApiError(event.value.error, "failed") };
    if (event.value.state === RunState.CANCELLED) return {};
  }
}
