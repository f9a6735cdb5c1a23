import type { NodeTypeInfo } from "@v1/pipelines_pb";
import { GripVertical } from "lucide-react";
import { stageName, titleOf } from "../settings/names";
import { CostBadge } from "../ui/Badge";
import { Switch } from "../ui/fields";
import { DEFAULT_LAYOUT, labelOf, SWITCHES, type Layout } from "./layout";
import { isPlaceable } from "./tools";
import { has, switchNode } from "./wiring";

/** The type of what is dragged onto the canvas. */
export const DRAGGED = "application/x-citebus-node";

export function Switches({ layout, onChange }: { layout: Layout; onChange: (layout: Layout) => void }) {
  return (
    <div className="switches" role="group" aria-label="Stages">
      {DEFAULT_LAYOUT.nodes
        .filter(({ type }) => SWITCHES.includes(type))
        .map((node) => (
          <Switch
            key={node.id}
            label={labelOf(node)}
            checked={has(layout, node.type)}
            onChange={(on) => onChange(switchNode(layout, node.type, on))}
          />
        ))}
    </div>
  );
}

interface Props {
  layout: Layout;
  types: NodeTypeInfo[];
  onAdd: (type: string) => void;
}

/** The nodes that can be added, by a click or by dragging. */
export function Palette({ layout, types, onAdd }: Props) {
  const removed = DEFAULT_LAYOUT.nodes.filter(({ type }) => !has(layout, type));
  const items = [
    ...removed.map((node) => ({
      group: "Removed",
      type: node.type,
      title: labelOf(node),
      help: "",
      usesLlm: node.type === "answer",
    })),
    ...types
      .filter(isPlaceable)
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
