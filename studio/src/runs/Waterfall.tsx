import { StageState, type StageEvent } from "@v1/query_pb";
import { ExternalLink } from "lucide-react";
import { useStatus } from "../api/queries";
import { Badge } from "../ui/Badge";
import { duration } from "../ui/format";
import { isUnderWay } from "./turn";

const TONES: Partial<Record<StageState, string>> = { [StageState.FAILED]: "danger", [StageState.RECOVERED]: "warning" };

export const endOf = (events: StageEvent[]) => Math.max(0, ...events.map((each) => each.startMs + each.durationMs));

export function countsOf({ counts }: StageEvent) {
  return Object.entries(counts)
    .map(([name, number]) => `${number} ${number === 1 ? singular(name) : name}`)
    .join(", ");
}

const singular = (name: string) => name.replace(/ies$/, "y").replace(/(?<=ch)es$|s$/, "");

/** When each stage ran, and what it handed on. */
export function Waterfall({ events, traceId }: { events: StageEvent[]; traceId?: string }) {
  const endings = events.filter((event) => !isUnderWay(event)).sort((a, b) => a.startMs - b.startMs);
  const share = (milliseconds: number) => `${(100 * milliseconds) / (endOf(endings) || 1)}%`;
  const stepped = endings.some((event) => event.step > 1);
  return (
    <div className="stack tight">
      <ol className="waterfall" aria-label="Stages">
        {endings.map((event, index) => {
          const skipped = event.state === StageState.SKIPPED;
          return (
            <li key={index} className={skipped ? "muted" : (TONES[event.state] ?? (event.usesLlm ? "llm" : "accent"))}>
              <strong className="clip" title={`${event.node}: ${event.nodeType} ${event.replica}`}>
                {stepped && `${event.step} · `}
                {event.node}
              </strong>
              <span className="track">
                {skipped ? (
                  event.detail
                ) : (
                  <span style={{ left: share(event.startMs), width: share(event.durationMs) }} />
                )}
              </span>
              <span className="nowrap muted">{skipped ? "skipped" : duration(event.durationMs)}</span>
              {!skipped && (
                <p className="muted">
                  {event.state in TONES && (
                    <Badge tone={event.state === StageState.FAILED ? "danger" : "warning"}>
                      {StageState[event.state].toLowerCase()}
                    </Badge>
                  )}{" "}
                  {[countsOf(event), event.preview, event.detail].filter(Boolean).join(" · ")}
                </p>
              )}
            </li>
          );
        })}
      </ol>
      {traceId && <TraceLink traceId={traceId} />}
    </div>
  );
}

function TraceLink({ traceId }: { traceId: string }) {
  const template = useStatus().data?.traceUrl ?? "";
  if (!/^https?:/i.test(template)) {
    return (
      <p className="help">
        Trace <code>{traceId}</code>. Set <code>CITEBUS_TRACE_URL</code> to link it to your dashboard.
      </p>
    );
  }
  return (
    <a
      className="row small"
      href={template.replace("{trace_id}", encodeURIComponent(traceId))}
      target="_blank"
      rel="noreferrer"
    >
      Open in the trace dashboard <ExternalLink />
    </a>
  );
}
