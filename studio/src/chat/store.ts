import { HistoryService } from "@v1/history_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { call } from "../api/transport";
import { ingest } from "../api/upload";
import { ask, DEFAULT_PIPELINE, ended, newTurn, type Options, type Turn } from "../runs/turn";
import { navigate } from "../shell/route";
import type { Quote } from "../source/Source";
import { changeUnsent } from "./unsent";

/** One document, or all of them in place of those of the turn before. */
type Subject = { name: string; connection: string } | "all";

interface Chat {
  pipeline: string;
  mode: string;
  /** By conversation. Once a question has been asked here, these stand in for the stored turns. */
  turns: Record<string, Turn[]>;
  /** By conversation, while it runs. */
  stops: Record<string, (() => void) | undefined>;
  /** By conversation: what the next question is to be about, where the user has said. */
  subjects: Record<string, Subject | undefined>;
  panel?: "sources" | "pipeline";
  /** What the Sources panel shows: a quote, or else the evidence of a turn, by default the last. */
  quote?: Quote;
  turn?: number;
}

export const useChat = create<Chat>(() => ({
  pipeline: DEFAULT_PIPELINE,
  mode: "answer",
  turns: {},
  stops: {},
  subjects: {},
}));

export function chooseSubject(conversation: string, subject?: Subject) {
  useChat.setState(({ subjects }) => ({ subjects: { ...subjects, [conversation]: subject } }));
}

function optionsFor(subject?: Subject): Options {
  if (!subject) return {};
  return subject === "all" ? { newSubject: true } : { documents: [subject.name], connections: [subject.connection] };
}

export function showSources(turn?: number, quote?: Quote) {
  useChat.setState({ panel: "sources", turn, quote });
}

/** The conversation that is not yet stored. */
export const NEW = "";

export async function send(conversation: string, earlier: Turn[], question: string, files: File[], listOffset = 0) {
  const { pipeline, mode, subjects } = useChat.getState();
  // From here on the gateway keeps the subject, and the chip shows what it says.
  const subject = optionsFor(files.length ? undefined : subjects[conversation]);
  chooseSubject(conversation, undefined);
  const stopping = new AbortController();
  const { signal } = stopping;
  const attachments = files.map((file) => file.name);
  const turn = { ...newTurn(question), attachments };
  function show(latest: Turn) {
    useChat.setState(({ turns, stops }) => ({
      turns: { ...turns, [conversation]: [...earlier, latest] },
      stops: { ...stops, [conversation]: latest.activity ? () => stopping.abort() : undefined },
    }));
  }
  useChat.setState({ turn: undefined, quote: undefined });
  show(turn);
  try {
    if (conversation === NEW) {
      conversation = (await call(HistoryService.method.createConversation, { title: question }, signal)).conversation!
        .id;
      show(turn);
      navigate("chat", conversation);
      forget(NEW);
      void refresh();
    }
    const report = (activity: string) => show({ ...turn, activity });
    const failures = await attach(conversation, files, report, signal);
    if (failures.size) {
      // Nothing was asked, so the question and the good files go back to where they can be sent again.
      const problem = new Error([...failures.values()].join(" "));
      changeUnsent(conversation, { text: question, files: files.filter((file) => !failures.has(file)), problem });
      forget(conversation);
      return await refresh();
    }
    await ask(
      turn,
      { pipeline, mode, conversationId: conversation, attachments, listOffset, ...subject },
      signal,
      show,
    );
  } catch (error) {
    show(ended(turn, error, signal));
  }
  await refresh();
}

/** Gives the cause for each file that could not be attached. */
async function attach(conversationId: string, files: File[], report: (activity: string) => void, signal: AbortSignal) {
  const failures = new Map<File, string>();
  for (const file of files) {
    try {
      await ingest(file, { conversationId }, (detail) => report(`${file.name}: ${detail.replace(/\.$/, "")}`), signal);
    } catch (error) {
      signal.throwIfAborted();
      failures.set(file, `${file.name} could not be attached. ${(error as Error).message}`);
    }
  }
  return failures;
}

export function forget(conversation: string) {
  const without = <T>(record: Record<string, T>) =>
    Object.fromEntries(Object.entries(record).filter(([id]) => id !== conversation));
  useChat.setState(({ turns, stops }) => ({ turns: without(turns), stops: without(stops) }));
}

/** After a document has been deleted, the server decides again what each answer may show. */
export function forgetFinished() {
  const { turns, stops } = useChat.getState();
  Object.keys(turns)
    .filter((id) => !stops[id])
    .forEach(forget);
  useChat.setState({ quote: undefined });
}
