import type { Pipeline } from "@v1/definitions_pb";
import { PipelineService } from "@v1/pipelines_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { call } from "../api/transport";
import { ask, ended, newTurn, type Turn } from "../runs/turn";

/** All by the pipeline's name, so that looking at another one loses nothing. */
interface Bench {
  unsaved: Record<string, Pipeline | undefined>;
  warnings: Record<string, string[] | undefined>;
  turns: Record<string, Turn[] | undefined>;
  stops: Record<string, (() => void) | undefined>;
}

const HISTORY_TURNS = 20;
export const useBench = create<Bench>(() => ({ unsaved: {}, warnings: {}, turns: {}, stops: {} }));

export function put<Part extends keyof Bench>(part: Part, name: string, value: Bench[Part][string]) {
  useBench.setState((bench) => ({ [part]: { ...bench[part], [name]: value } }));
}

addEventListener(
  "beforeunload",
  (event) => Object.values(useBench.getState().unsaved).some(Boolean) && event.preventDefault(),
);

export async function saveDraft(name: string) {
  const pipeline = useBench.getState().unsaved[name];
  if (!pipeline) return;
  const { drafts, warnings } = await call(PipelineService.method.saveDrafts, {
    definitions: { pipelines: [pipeline] },
  });
  await refresh();
  // What was typed meanwhile is kept, as a change to what has just been saved.
  const latest = useBench.getState().unsaved[name];
  put("unsaved", name, latest && latest !== pipeline ? { ...latest, etag: drafts[0]!.etag } : undefined);
  put("warnings", name, warnings);
}

/** Saves the draft, and runs it. */
export async function test(name: string, question: string) {
  const earlier = useBench.getState().turns[name] ?? [];
  const stopping = new AbortController();
  const turn = newTurn(question);
  function show(latest: Turn) {
    put("turns", name, [...earlier, latest]);
    put("stops", name, latest.activity ? () => stopping.abort() : undefined);
  }
  show(turn);
  try {
    await saveDraft(name);
  } catch (error) {
    return show(ended(turn, error, stopping.signal));
  }
  // Their markers name sources that this run doesn't have.
  const history = earlier
    .filter(({ answer }) => answer)
    .slice(-HISTORY_TURNS)
    .map((each) => ({ question: each.question, answer: each.answer.replaceAll(/ ?\[\d+\]/g, "") }));
  await ask(turn, { pipeline: name, draft: true, history }, stopping.signal, show);
}
