import type { NodeTypeInfo } from "@v1/pipelines_pb";
import {
  Background,
  Controls,
  MiniMap,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type OnEdgesChange,
  type OnNodesChange,
  type XYPosition,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useState } from "react";
import { useLatestRun } from "../runs/turn";
import { useTheme } from "../shell/theme";
import { kindOf } from "./kinds";
import { HANDLES, labelOf, type Layout, type LayoutEdge } from "./layout";
import { DRAGGED } from "./Palette";
import { ParticleEdge, type FlowEdge } from "./ParticleEdge";
import { eventOf, payloadOf, statusOf } from "./progress";
import { StageNode, type FlowNode } from "./StageNode";
import { canConnect, changeNode, connect, removeNodes } from "./wiring";

const NODE_TYPES = { stage: StageNode };
const EDGE_TYPES = { particle: ParticleEdge };
const SIZE = { width: 164, height: 100 };
const LOW_CANVAS = 480;
export const FIT = { padding: "26px", maxZoom: 1 } as const;

interface Props {
  layout: Layout;
  types: NodeTypeInfo[];
  selected?: string;
  onSelect: (id?: string) => void;
  /** Absent for those who may only look. */
  onChange?: (layout: Layout) => void;
  onDrop: (type: string, position: XYPosition) => void;
}

export function Canvas({ layout, types, selected, onSelect, onChange, onDrop }: Props) {
  const { events, running } = useLatestRun();
  const { dark } = useTheme();
  const flow = useReactFlow();
  const [dragged, setDragged] = useState<{ id: string; position: XYPosition }>();
  const [selectedEdge, setSelectedEdge] = useState<string>();
  const editable = !!onChange;
  const [width, height] = [useViewportStore((state) => state.width), useViewportStore((state) => state.height)];
  // The settings take their room from the canvas, and the node that they are about must stay in sight.
  const refit = useEffectEvent(() => {
    void flow.fitView(selected && height < LOW_CANVAS ? { nodes: [{ id: selected }], maxZoom: 0.7 } : FIT);
  });
  useEffect(() => refit(), [width, height]);

  const nodes = layout.nodes.map((node): FlowNode => {
    const event = eventOf(node, events);
    const usesLlm = !!types.find(({ type }) => type?.name === kindOf(node).runs)?.type?.usesLlm;
    return {
      id: node.id,
      type: "stage",
      ...SIZE,
      measured: SIZE,
      position: dragged?.id === node.id ? dragged.position : node.position,
      selected: node.id === selected,
      deletable: editable,
      ariaLabel: labelOf(node),
      data: { node, usesLlm, status: statusOf(event, running), milliseconds: event?.durationMs ?? 0 },
    };
  });

  function drawn(edge: LayoutEdge & { style?: unknown }): FlowEdge {
    const [from, to] = [edge.source, edge.target].map((id) => nodes.find((node) => node.id === id)!.data) as [
      FlowNode["data"],
      FlowNode["data"],
    ];
    const inUse = from.status === "done" && to.status !== "idle";
    const handle =
      HANDLES.find((each) => each === edge.sourceHandle) ?? HANDLES.find((each) => each === edge.target) ?? "planner";
    return {
      id: edge.id,
      type: "particle",
      source: edge.source,
      target: edge.target,
      sourceHandle: from.node.type === "intentClassifier" ? handle : undefined,
      selected: edge.id === selectedEdge,
      deletable: editable,
      data: {
        note: typeof edge.label === "string" ? edge.label : undefined,
        payload: inUse ? payloadOf(eventOf(from.node, events)!) : undefined,
        dimmed: events.length > 0 && !inUse,
        running,
      },
    };
  }

  const onNodesChange: OnNodesChange<FlowNode> = (changes) => {
    const picks = [...changes].filter((change) => change.type === "select");
    if (picks.length) onSelect(picks.find((change) => change.selected)?.id);
    for (const change of changes) {
      if (change.type !== "position" || !change.position) continue;
      const position = { x: Math.round(change.position.x), y: Math.round(change.position.y) };
      setDragged(change.dragging ? { id: change.id, position } : undefined);
      if (!change.dragging) onChange?.(changeNode(layout, change.id, { position }));
    }
  };
  const onEdgesChange: OnEdgesChange<FlowEdge> = (changes) => {
    const picks = [...changes].filter((change) => change.type === "select");
    if (picks.length) setSelectedEdge(picks.find((change) => change.selected)?.id);
  };

  return (
    <ReactFlow
      nodes={nodes}
      edges={layout.edges.map(drawn)}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      onDelete={(gone) => {
        if (gone.nodes.length)
          onChange?.(
            removeNodes(
              layout,
              gone.nodes.map(({ id }) => id),
            ),
          );
        else
          onChange?.({ ...layout, edges: layout.edges.filter(({ id }) => !gone.edges.some((each) => each.id === id)) });
      }}
      isValidConnection={({ source, target }) => canConnect(layout, source, target)}
      onConnect={({ source, target, sourceHandle }) =>
        onChange?.(connect(layout, source, target, sourceHandle ?? undefined))
      }
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
      onDrop={(event) => {
        const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
        onDrop(event.dataTransfer.getData(DRAGGED), {
          x: Math.round(x - SIZE.width / 2),
          y: Math.round(y - SIZE.height / 2),
        });
      }}
      nodesDraggable={editable}
      nodesConnectable={editable}
      selectNodesOnDrag={false}
      multiSelectionKeyCode={null}
      selectionKeyCode={null}
      deleteKeyCode={["Delete", "Backspace"]}
      forceColorMode={dark ? "dark" : "light"}
      zIndexMode="manual"
      minZoom={0.2}
      fitView
      fitViewOptions={FIT}
    >
      <Background gap={22} />
      <Controls showInteractive={false} fitViewOptions={FIT} />
      <MiniMap pannable zoomable style={{ width: 96, height: 84 }} />
    </ReactFlow>
  );
}
