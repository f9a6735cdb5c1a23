import { Handle, Position, useReactFlow, type Node, type NodeProps } from "@xyflow/react";
import { Check, CircleAlert, LoaderCircle, X } from "lucide-react";
import { CostBadge } from "../ui/Badge";
import { duration } from "../ui/format";
import { kindOf } from "./kinds";
import { HANDLES, labelOf, type LayoutNode } from "./layout";
import type { Status } from "./progress";

export type FlowNode = Node<{ node: LayoutNode; status: Status; milliseconds: number; usesLlm: boolean }, "stage">;

export function StageNode({
  id,
  data: { node, status, milliseconds, usesLlm },
  deletable,
  isConnectable,
}: NodeProps<FlowNode>) {
  const { icon: Icon, caption } = kindOf(node);
  const flow = useReactFlow();
  return (
    <div className="stage-node" data-status={status}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} />
      <div className="row">
        <span className="stage-icon">
          <Icon />
        </span>
        <strong className="clip grow" title={labelOf(node)}>
          {labelOf(node)}
        </strong>
      </div>
      <p className="clip muted">{caption}</p>
      <div className="row">
        <CostBadge usesLlm={usesLlm} />
        <span className="grow" />
        <span className="stage-status">
          {status === "active" && (
            <>
              <LoaderCircle className="spin" /> running
            </>
          )}
          {status === "done" && (
            <>
              <Check /> {duration(milliseconds)}
            </>
          )}
          {status === "error" && (
            <>
              <CircleAlert /> failed
            </>
          )}
        </span>
      </div>
      {deletable && (
        <button
          type="button"
          className="remove nodrag"
          aria-label={`Remove ${labelOf(node)}`}
          title="Remove"
          onClick={(event) => {
            event.stopPropagation();
            void flow.deleteElements({ nodes: [{ id }] });
          }}
        >
          <X />
        </button>
      )}
      {node.type === "intentClassifier" ? (
        HANDLES.map((handle, index) => (
          <Handle
            key={handle}
            id={handle}
            title={handle}
            type="source"
            position={Position.Bottom}
            isConnectable={isConnectable}
            style={{ left: `${14 + 18 * index}%` }}
          />
        ))
      ) : (
        <Handle type="source" position={Position.Bottom} isConnectable={isConnectable} />
      )}
    </div>
  );
}
