import { PipelineService } from "@v1/pipelines_pb";
import { useRpc } from "../api/queries";
import { Badge } from "../ui/Badge";
import { Loaded } from "../ui/states";
import "./admin.css";

const TONES: Record<string, string> = { "+": "good", "-": "danger", "@": "neutral" };

/** 0 stands for the active revision before, and for what Apply would make after. */
export const useDiff = (before = 0, after = 0) =>
  useRpc(PipelineService.method.diffRevisions, { before, after }, { staleTime: 0 });

export function Diff({ query }: { query: ReturnType<typeof useDiff> }) {
  return (
    <Loaded query={query}>
      {({ changed, diff }) =>
        changed.length || diff ? (
          <>
            <div className="row wrap">
              <span className="muted">Affects</span>
              {changed.map((key) => (
                <Badge key={key} tone="accent">
                  {key}
                </Badge>
              ))}
            </div>
            <pre className="diff" role="group" aria-label="Differences" tabIndex={0}>
              {diff
                .trimEnd()
                .split("\n")
                .slice(2)
                .map((line, index) => (
                  <span key={index} className={TONES[line.charAt(0)]}>
                    {line.startsWith("@@") ? "⋯" : line}
                    {"\n"}
                  </span>
                ))}
            </pre>
          </>
        ) : (
          <p className="muted">Nothing differs.</p>
        )
      }
    </Loaded>
  );
}
