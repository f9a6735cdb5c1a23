/** The test conversation of each pipeline, by its name. */
import { create } from "zustand";
import { ask, ended, newTurn, type Turn } from "../runs/turn";
import { saveDraft } from "./copies";

interface Bench {
  turns: Record<string, Turn[] | undefined>;
  stops: Record<string, (() => void) | undefined>;
}

const HISTORY_TURNS = 20;
export const useBench = create<Bench>(() => ({ turns: {}, stops: {} }));

export function put<Part extends keyof Bench>(part: Part, name: string, value: Bench[Part][string]) {
  useBench.setState((bench) => ({ [part]: { ...bench[part], [name]: value } }));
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
