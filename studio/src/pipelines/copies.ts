/** The changed copy of each pipeline, which the canvas and the stage view both edit. */
import type { Pipeline } from "@v1/definitions_pb";
import { PipelineService } from "@v1/pipelines_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { call } from "../api/transport";

export interface Copy {
  pipeline: Pipeline;
  /** It is on its way to be the live layout. Otherwise it waits to be saved as a draft. */
  live: boolean;
  /** The hash of the live layout that it has in it. */
  layout: string;
  /** Why the gateway did not put it in force. */
  refusal?: string;
}

export interface History {
  past: Pipeline[];
  future: Pipeline[];
}

/** All by the pipeline's name, so that looking at another one loses nothing. */
interface Copies {
  copies: Record<string, Copy | undefined>;
  histories: Record<string, History | undefined>;
  warnings: Record<string, string[] | undefined>;
}

export const NO_HISTORY: History = { past: [], future: [] };
export const useCopies = create<Copies>(() => ({ copies: {}, histories: {}, warnings: {} }));
export const copyOf = (name: string) => useCopies.getState().copies[name];
export const historyOf = (name: string) => useCopies.getState().histories[name] ?? NO_HISTORY;

export function put<Part extends keyof Copies>(part: Part, name: string, value: Copies[Part][string]) {
  useCopies.setState((all) => ({ [part]: { ...all[part], [name]: value } }));
}

addEventListener("beforeunload", (event) => {
  if (Object.values(useCopies.getState().copies).some((copy) => copy && !copy.live)) event.preventDefault();
});

/** The pipeline is read again, since a save may have been refused for someone else's change. */
export async function discard(name: string) {
  put("copies", name, undefined);
  put("histories", name, undefined);
  await refresh();
}

export async function saveDraft(name: string) {
  const copy = copyOf(name);
  if (!copy || copy.live) return;
  const { drafts, warnings } = await call(PipelineService.method.saveDrafts, {
    definitions: { pipelines: [copy.pipeline] },
    includesLayout: copy.layout,
  });
  await refresh();
  // What was typed meanwhile, and what Undo brings back, are now changes to what has just been saved.
  const rebased = (pipeline: Pipeline) => ({ ...pipeline, etag: drafts[0]!.etag });
  const [latest, { past, future }] = [copyOf(name), historyOf(name)];
  put("copies", name, latest && latest !== copy ? { ...latest, pipeline: rebased(latest.pipeline) } : undefined);
  put("histories", name, { past: past.map(rebased), future: future.map(rebased) });
  put("warnings", name, warnings);
}
