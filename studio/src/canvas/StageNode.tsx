import type { DrawnNode } from "@v1/drawing_pb";
import { Handle, Position, useReactFlow, type Node, type NodeProps } from "@xyflow/react";
import { Check, CircleAlert, LoaderCircle, X } from "lucide-react";
import { titleOf } from "../settings/names";
import { RETRIEVE } from "../settings/SettingsForm";
import { CostBadge } from "../ui/Badge";
import { duration } from "../ui/format";
import { HANDLES, kindOf } from "./kinds";
import type { Status } from "./progress";

export type FlowNode = Node<
  {
    node: DrawnNode;
    label: string;
    status: Status;
    /** Of the steps that are listed on it, in their order. */
    stepStatuses: Status[];
    milliseconds: number;
    usesLlm: boolean;
  },
  "stage"
>;

export function StageNode({
  id,
  data: { node, label, status, stepStatuses, milliseconds, usesLlm },
  deletable,
  isConnectable,
}: NodeProps<FlowNode>) {
  const { icon: Icon, caption } = kindOf(node);
  const flow = useReactFlow();
  return (
    <div className={`stage-node ${node.runs ? "" : "off"}`} data-status={status}>
      <Handle type="target" position={Position.Top} isConnectable={isConnectable} />
      <div className="row">
        <span className="stage-icon">
          <Icon />
        </span>
        <strong className="clip grow" title={label}>
          {label}
        </strong>
      </div>
      <p className="clip muted">{caption}</p>
      {node.steps.length > 0 && (
        <ul className="steps" aria-label={`Steps that run with ${label}`}>
          {node.steps.map((step, index) => (
            <li key={step.id} className="clip" title={titleOf(step.type)} data-status={stepStatuses[index]}>
              {step.id}
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        <CostBadge usesLlm={usesLlm} />
        <span className="grow" />
        <span className="stage-status">
          {!node.runs && (node.type === RETRIEVE ? "on call" : "off")}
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
          aria-label={`Remove ${label}`}
          title="Remove"
          onClick={(event) => {
            event.stopPropagation();
            void flow.deleteElements({ nodes: [{ id }] });
          }}
        >
          <X />
        </button>
      )}
      {node.kind === "intentClassifier" ? (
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
