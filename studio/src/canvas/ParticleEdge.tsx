import { BaseEdge, EdgeLabelRenderer, getBezierPath, type Edge, type EdgeProps } from "@xyflow/react";

/** `payload` is what the last run sent along it, and is absent if it sent nothing. */
export type FlowEdge = Edge<{ note?: string; payload?: string; dimmed: boolean; running: boolean }, "particle">;

export function ParticleEdge({ data, style, ...ends }: EdgeProps<FlowEdge>) {
  const { note, payload, dimmed, running } = data!;
  const [path, x, y] = getBezierPath(ends);
  const inUse = payload !== undefined;
  const state = [inUse && "in-use", dimmed && "dimmed", note === "bypass" && "bypass"].filter(Boolean).join(" ");
  return (
    <g className={`flow-edge ${state}`}>
      <BaseEdge path={path} style={style} />
      {inUse &&
        [0, 1, 2].map((index) => (
          <circle
            key={index}
            r={4}
            className={running ? "particle running" : "particle"}
            style={{ offsetPath: `path("${path}")`, animationDelay: `${index * 0.5}s` }}
          />
        ))}
      {(note || payload) && (
        <EdgeLabelRenderer>
          <div className={`edge-label ${state}`} style={{ translate: `calc(${x}px - 50%) calc(${y}px - 50%)` }}>
            {note && <em>{note}</em>}
            {payload && <span className="clip">{payload}</span>}
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
