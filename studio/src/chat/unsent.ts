import { create } from "zustand";

/** What has been typed and picked in a conversation, and is not sent yet. */
interface Unsent {
  text: string;
  files: File[];
  /** Why the last attempt to send it failed. */
  problem?: Error;
}

const NOTHING: Unsent = { text: "", files: [] };
const useAll = create<Record<string, Unsent | undefined>>(() => ({}));

export const useUnsent = (conversation: string) => useAll((all) => all[conversation] ?? NOTHING);

export function changeUnsent(conversation: string, change: Partial<Unsent>) {
  useAll.setState((all) => ({ [conversation]: { ...NOTHING, ...all[conversation], ...change } }));
}
