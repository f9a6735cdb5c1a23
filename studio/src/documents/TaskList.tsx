import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { Button } from "../ui/Button";
import { count } from "../ui/format";
import "./documents.css";
import type { createTasks, Task } from "./uploads";

const ORDER = { failed: 0, running: 1, done: 2 };

export function TaskList({ label, of: { useTasks, clear } }: { label: string; of: ReturnType<typeof createTasks> }) {
  const { tasks } = useTasks();
  if (!tasks.length) return null;
  const having = (state: Task["state"]) => tasks.filter((task) => task.state === state).length;
  return (
    <section className="card tasks" aria-label={label}>
      <div className="row">
        <h3 className="grow" aria-live="polite">
          {having("done")} of {count(tasks.length, "file")} done{having("failed") > 0 && `, ${having("failed")} failed`}
        </h3>
        <Button tone="quiet" className="compact" onClick={clear}>
          Clear finished
        </Button>
      </div>
      <ul tabIndex={0} aria-label={label}>
        {tasks
          .toSorted((a, b) => ORDER[a.state] - ORDER[b.state])
          .map((task) => (
            <li key={task.id} className={{ failed: "danger", running: "accent", done: "good" }[task.state]}>
              {task.state === "running" ? (
                <LoaderCircle className="spin" />
              ) : task.state === "done" ? (
                <CircleCheck />
              ) : (
                <CircleAlert />
              )}
              <span className="clip">{task.name}</span>
              <span className={task.state === "failed" ? "field-error" : "help"}>
                {[task.detail, ...(task.warnings ?? [])].join(" · ")}
              </span>
              {task.state === "running" && task.sent !== undefined && (
                <progress aria-label={task.name} value={task.sent} />
              )}
            </li>
          ))}
      </ul>
    </section>
  );
}
