import { RunState } from "@v1/history_pb";
import { StageState, type StageEvent } from "@v1/query_pb";
import { Circle, CircleAlert, CircleCheck, CircleMinus, LoaderCircle, Square } from "lucide-react";
import { useEffect } from "react";
import { isRunning, useLongRuns } from "../runs/LongRuns";
import { isUnderWay } from "../runs/turn";
import { countsOf } from "../runs/Waterfall";
import { href } from "../shell/route";
import { Button } from "../ui/Button";
import { duration, spoken } from "../ui/format";
import { Problem } from "../ui/states";
import { follow, useResearch } from "./run";

// Shown before any has reported. A pipeline's other nodes are added as they do.
const USUAL = [
  "query_understanding",
  "query_expansion",
  "retrieval",
  "deduplication",
  "ranking",
  "relevance_scoring",
  "clustering",
  "synthesis",
  "gap_analysis",
  "citation_export",
  "report_generation",
];

function signOf(event: StageEvent | undefined, running: boolean) {
  if (!event) return { icon: Circle, tone: "", word: "Waiting" };
  if (isUnderWay(event) && running) return { icon: LoaderCircle, tone: "accent spin", word: "Running" };
  if (isUnderWay(event) || event.state === StageState.SKIPPED)
    return { icon: CircleMinus, tone: "neutral", word: "Not run" };
  if (event.state === StageState.FINISHED) return { icon: CircleCheck, tone: "good", word: "Done" };
  return {
    icon: CircleAlert,
    tone: event.state === StageState.FAILED ? "danger" : "warning",
    word: spoken(StageState[event.state]),
  };
}

export function RunProgress() {
  const { run } = useResearch();
  const latest = useLongRuns("research").data?.[0];
  // After a reload, or in another tab, it takes up the run that is going on or that failed meanwhile.
  useEffect(() => {
    const isNews = latest && (isRunning(latest) || latest.state === RunState.FAILED);
    if (isNews && !useResearch.getState().run) void follow(latest.info!.id, latest.question);
  }, [latest]);
  const { events = [], stop, reportId, error } = run ?? {};
  const nodes = [...new Set([...events.map(({ node }) => node), ...(reportId ? [] : USUAL)])];
  const outcome = !run ? "" : stop ? "Running" : reportId ? "Finished" : error ? "Failed" : "Stopped";
  return (
    <section className="card padded stack tight" aria-label="Stages">
      <div className="row research-outcome">
        <h3 className="clip grow" aria-live="polite">
          {run ? `${outcome}: ${run.topic}` : "The stages of a run"}
        </h3>
        {stop && (
          <Button className="compact" icon={Square} onClick={stop}>
            Stop
          </Button>
        )}
        {reportId && (
          <a className="button primary compact" href={href("research", reportId)}>
            Read the report
          </a>
        )}
      </div>
      <Problem error={error} />
      <ol className="research-stages">
        {nodes.map((node) => {
          const event = events.findLast((each) => each.node === node);
          const { icon: Icon, tone, word } = signOf(event, !!stop);
          const note = event && (event.detail || countsOf(event) || event.preview);
          return (
            <li key={node}>
              <Icon className={tone} role="img" aria-label={word} />
              <span className={event ? "" : "muted"}>{spoken(node)}</span>
              <span className="clip muted small" title={note}>
                {note}
              </span>
              <span className="nowrap muted small">{event && !isUnderWay(event) && duration(event.durationMs)}</span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
