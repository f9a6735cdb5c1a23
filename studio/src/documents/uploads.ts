import { Change } from "@v1/documents_pb";
import pLimit from "p-limit";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { ingest, type Header, type Report } from "../api/upload";

export interface Task {
  id: number;
  name: string;
  state: "running" | "done" | "failed";
  detail: string;
  sent?: number;
  warnings?: string[];
}

type Outcome = Pick<Task, "detail" | "warnings">;

// A browser has six connections to a host, and the rest of the Studio needs some.
const inTurn = pLimit(2);
let lastId = 0;

/** Work on files, which goes on while another view is open. */
export function createTasks() {
  const useTasks = create<{ tasks: Task[] }>(() => ({ tasks: [] }));
  function start(name: string, work: (report: Report) => Promise<Outcome>) {
    const id = ++lastId;
    function change(facts: Partial<Task>) {
      useTasks.setState(({ tasks }) => ({
        tasks: tasks.map((task) => (task.id === id ? { ...task, ...facts } : task)),
      }));
    }
    useTasks.setState(({ tasks }) => ({ tasks: [...tasks, { id, name, state: "running", detail: "Waiting" }] }));
    void inTurn(async () => {
      await work((detail, sent) => change({ detail, sent })).then(
        (outcome) => change({ ...outcome, state: "done" }),
        (error: Error) => change({ state: "failed", detail: error.message }),
      );
      void refresh();
    });
  }
  const clear = () => useTasks.setState(({ tasks }) => ({ tasks: tasks.filter((task) => task.state === "running") }));
  return { useTasks, start, clear };
}

addEventListener("beforeunload", (event) => inTurn.activeCount && event.preventDefault());

export const uploads = createTasks();

const OUTCOMES: Partial<Record<Change, string>> = {
  [Change.NONE]: "Unchanged",
  [Change.METADATA]: "Metadata changed",
  [Change.REPLACED]: "Replaced the earlier version",
};

export function upload(file: File, header: Header) {
  uploads.start(file.name, async (report) => {
    const { change, warnings } = await ingest(file, header, report);
    return { detail: OUTCOMES[change] ?? "Added", warnings };
  });
}
