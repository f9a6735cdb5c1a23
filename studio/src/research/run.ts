import type { MessageInitShape } from "@bufbuild/protobuf";
import type { StageEvent } from "@v1/query_pb";
import { ResearchService, type ResearchRequestSchema } from "@v1/research_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { ApiError, replies, UNREACHABLE, withFiles } from "../api/transport";

const { research } = ResearchService.method;

interface Run {
  topic: string;
  events: StageEvent[];
  /** While it runs. */
  stop?: () => void;
  reportId?: string;
  error?: Error;
}

/** The latest run, which goes on while another view is open. */
export const useResearch = create<{ run?: Run }>(() => ({}));

// Closing the page would stop it.
addEventListener("beforeunload", (event) => useResearch.getState().run?.stop && event.preventDefault());

export async function startResearch(request: MessageInitShape<typeof ResearchRequestSchema>, files: File[]) {
  const stopping = new AbortController();
  let run: Run = { topic: request.topic ?? "", events: [], stop: () => stopping.abort() };
  const show = (change: Partial<Run>) => useResearch.setState({ run: (run = { ...run, ...change }) });
  show({});
  try {
    const body = await withFiles(research.input, request, files, (data, name) => ({ file: { data, name } }));
    for await (const { event } of replies(research, body, stopping.signal)) {
      if (event.case === "stage") show({ events: [...run.events, event.value] });
      if (event.case === "result") show({ reportId: event.value.info?.id });
    }
    if (!run.reportId) throw new ApiError(UNREACHABLE);
  } catch (error) {
    if (!stopping.signal.aborted) show({ error: error as Error });
  }
  show({ stop: undefined });
  await refresh();
}
