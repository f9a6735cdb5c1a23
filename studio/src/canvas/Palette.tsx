import type { Drawing } from "@v1/drawing_pb";
import { Stage } from "@v1/node_pb";
import type { NodeTypeInfo } from "@v1/pipelines_pb";
import { GripVertical } from "lucide-react";
import type { Editing } from "../pipelines/editing";
import { isAddable } from "../pipelines/StageList";
import { stageName, titleOf } from "../settings/names";
import { CostBadge } from "../ui/Badge";
import { Switch } from "../ui/fields";
import { SWITCHES } from "./kinds";

/** The type of what is dragged onto the canvas. */
export const DRAGGED = "application/x-citebus-node";

export function Switches({ drawing, editing }: { drawing: Drawing; editing: Editing }) {
  const all = [...drawing.nodes, ...drawing.removed];
  return (
    <div className="switches" role="group" aria-label="Stages">
      {SWITCHES.flatMap((kind) => all.find((node) => node.kind === kind) ?? []).map((node) => (
        <Switch
          key={node.id}
          label={node.usualLabel}
          checked={drawing.nodes.includes(node)}
          onChange={(on) => void editing.edit({ case: on ? "switchOn" : "switchOff", value: node.kind })}
        />
      ))}
    </div>
  );
}

interface Props {
  drawing: Drawing;
  types: NodeTypeInfo[];
  /** Given a node type's name, or the kind of a node that was removed. */
  onAdd: (type: string) => void;
}

/** The nodes that can be added, by a click or by dragging. */
export function Palette({ drawing, types, onAdd }: Props) {
  const isResearchStage = (info?: NodeTypeInfo) => info?.type?.stage === Stage.RESEARCH;
  const isResearch = drawing.nodes.some((node) => isResearchStage(types.find(({ type }) => type?.name === node.type)));
  const items = [
    ...drawing.removed.map((node) => ({
      group: "Removed",
      type: node.kind,
      title: node.usualLabel,
      help: "",
      usesLlm: node.kind === "answer",
    })),
    ...types
      .filter((info) => isAddable(info) && isResearchStage(info) === isResearch)
      .map(({ type }) => type!)
      .sort((a, b) => a.stage - b.stage)
      .map((type) => ({
        group: stageName(type.stage),
        type: type.name,
        title: titleOf(type.name),
        help: type.description,
        usesLlm: type.usesLlm,
      })),
  ];
  return (
    <div className="palette" role="group" aria-label="Palette">
      {[...Map.groupBy(items, (item) => item.group)].map(([group, members]) => (
        <div key={group}>
          <p className="eyebrow">{group}</p>
          {members.map(({ type, title, help, usesLlm }) => (
            <button
              key={type}
              type="button"
              title={help}
              draggable
              onClick={() => onAdd(type)}
              onDragStart={(event) => event.dataTransfer.setData(DRAGGED, type)}
            >
              <GripVertical />
              <span className="unseen">Add</span>
              <span className="clip grow">{title}</span>
              {usesLlm && <CostBadge usesLlm />}
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}

export function Legend() {
  return (
    <ul className="legend" aria-label="Legend">
      {["idle", "active", "done", "error", "bypass"].map((status) => (
        <li key={status} data-status={status}>
          {status}
        </li>
      ))}
    </ul>
  );
}
