import { Change, OnClash } from "@v1/documents_pb";
import pLimit from "p-limit";
import { create } from "zustand";
import { refresh } from "../api/queries";
import type { ApiError } from "../api/transport";
import { ingest, type Header } from "../api/upload";

export interface Task {
  id: number;
  name: string;
  state: "running" | "asking" | "done" | "failed";
  detail: string;
  sent?: number;
  warnings?: string[];
  /** While it asks what to do about a different document of the same name. */
  settle?: (choice: OnClash) => void;
}

const OUTCOMES: Partial<Record<Change, string>> = {
  [Change.NONE]: "Unchanged",
  [Change.METADATA]: "Metadata changed",
  [Change.REPLACED]: "Replaced the earlier version",
};

// A browser has six connections to a host, and the rest of the Studio needs some.
const inTurn = pLimit(2);
let lastId = 0;

addEventListener("beforeunload", (event) => inTurn.activeCount && event.preventDefault());

/** A list of uploads, which go on while another view is open. */
export function createUploads() {
  const useTasks = create<{ tasks: Task[] }>(() => ({ tasks: [] }));

  function change(id: number, facts: Partial<Task>) {
    useTasks.setState(({ tasks }) => ({ tasks: tasks.map((task) => (task.id === id ? { ...task, ...facts } : task)) }));
  }

  /**
   * Gives the name that the file is stored under, or nothing if it failed or the user has to be asked.
   * `onLate` gets the name of a file that was stored after the user had been asked.
   */
  function upload(file: File, header: Header, onLate?: (name: string) => void) {
    const id = ++lastId;
    const task: Task = { id, name: file.name, state: "running", detail: "Waiting" };
    useTasks.setState(({ tasks }) => ({ tasks: [...tasks, task] }));

    function settle(choice: OnClash) {
      change(id, { state: "running", detail: "Waiting" });
      void inTurn(attempt, choice).then((name) => name && onLate?.(name));
    }

    async function attempt(onClash: OnClash) {
      try {
        const stored = await ingest(file, { ...header, onClash }, (detail, sent) => change(id, { detail, sent }));
        const added = stored.name === file.name ? "Added" : `Added as ${stored.name}`;
        change(id, { state: "done", detail: OUTCOMES[stored.change] ?? added, warnings: stored.warnings });
        return stored.name;
      } catch (error) {
        const { code, message } = error as ApiError;
        const isClash = code === "aborted" && onClash === OnClash.REFUSE;
        change(id, { state: isClash ? "asking" : "failed", detail: message, settle });
      } finally {
        void refresh();
      }
    }

    return inTurn(attempt, OnClash.REFUSE);
  }

  const clear = () => useTasks.setState(({ tasks }) => ({ tasks: tasks.filter((task) => task.state === "running") }));
  return { useTasks, upload, clear };
}

export const uploads = createUploads();
