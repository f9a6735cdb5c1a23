import { OnClash } from "@v1/documents_pb";
import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { inStudioWords } from "../api/wording";
import { Button } from "../ui/Button";
import { count } from "../ui/format";
import "./documents.css";
import type { createUploads, Task } from "./uploads";

const ORDER = { asking: 0, failed: 1, running: 2, done: 3 };
const TONES = { asking: "warning", failed: "danger", running: "accent", done: "good" };

export function TaskList({ label, of: { useTasks, clear } }: { label: string; of: ReturnType<typeof createUploads> }) {
  const { tasks } = useTasks();
  if (!tasks.length) return null;
  const having = (state: Task["state"]) => tasks.filter((task) => task.state === state).length;
  return (
    <section className="card tasks" aria-label={label}>
      <div className="row">
        <h3 className="grow" aria-live="polite">
          {having("done")} of {count(tasks.length, "file")} done{having("failed") > 0 && `, ${having("failed")} failed`}
          {having("asking") > 0 && `, ${having("asking")} waiting for your choice`}
        </h3>
        <Button tone="quiet" className="compact" onClick={clear}>
          Clear finished
        </Button>
      </div>
      <ul tabIndex={0} aria-label={label}>
        {tasks
          .toSorted((a, b) => ORDER[a.state] - ORDER[b.state])
          .map((task) => (
            <li key={task.id} className={TONES[task.state]}>
              {task.state === "running" ? (
                <LoaderCircle className="spin" />
              ) : task.state === "done" ? (
                <CircleCheck />
              ) : (
                <CircleAlert />
              )}
              <span className="clip">{task.name}</span>
              <span className={task.state === "failed" ? "field-error" : "help"}>
                {[task.detail, ...(task.warnings ?? []).map(inStudioWords)].join(" · ")}
              </span>
              {task.state === "asking" && (
                <span className="row">
                  <Button
                    className="compact"
                    title="It is a new version of that document."
                    onClick={() => task.settle?.(OnClash.REPLACE)}
                  >
                    Replace
                  </Button>
                  <Button
                    className="compact"
                    title="It is another document."
                    onClick={() => task.settle?.(OnClash.KEEP_BOTH)}
                  >
                    Keep both
                  </Button>
                </span>
              )}
              {task.state === "running" && task.sent !== undefined && (
                <progress aria-label={task.name} value={task.sent} />
              )}
            </li>
          ))}
      </ul>
    </section>
  );
}
