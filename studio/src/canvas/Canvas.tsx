import type { Looks } from "@v1/definitions_pb";
import type { Drawing, DrawnEdge, DrawnNode } from "@v1/drawing_pb";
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
import type { Edit, Editing } from "../pipelines/editing";
import { useLatestRun } from "../runs/turn";
import { useTheme } from "../shell/theme";
import { labelOf, placeOf, withLook } from "./looks";
import { DRAGGED } from "./Palette";
import { ParticleEdge, type FlowEdge } from "./ParticleEdge";
import { eventOf, payloadOf, statusOf } from "./progress";
import { StageNode, type FlowNode } from "./StageNode";

const NODE_TYPES = { stage: StageNode };
const EDGE_TYPES = { particle: ParticleEdge };
const SIZE = { width: 164, height: 100 };
// A node lists its steps two to a row.
const STEP_ROW_HEIGHT = 18;
const LOW_CANVAS = 480;
export const FIT = { padding: "26px", maxZoom: 1 } as const;

interface Props {
  drawing: Drawing;
  looks?: Looks;
  types: NodeTypeInfo[];
  selected?: string;
  onSelect: (id?: string) => void;
  /** Absent for those who may only look. */
  editing?: Editing;
  onDrop: (type: string, position: XYPosition) => void;
}

const removal = ({ id, kind }: DrawnNode): Edit =>
  kind === "tool" ? { case: "remove", value: id } : { case: "switchOff", value: kind };

export function Canvas({ drawing, looks, types, selected, onSelect, editing, onDrop }: Props) {
  const { events, running } = useLatestRun();
  const { dark } = useTheme();
  const flow = useReactFlow();
  const [dragged, setDragged] = useState<{ id: string; position: XYPosition }>();
  const [selectedEdge, setSelectedEdge] = useState<string>();
  const editable = !!editing;
  const [width, height] = [useViewportStore((state) => state.width), useViewportStore((state) => state.height)];
  // The settings take their room from the canvas, and the node that they are about must stay in sight.
  const refit = useEffectEvent(() => {
    void flow.fitView(selected && height < LOW_CANVAS ? { nodes: [{ id: selected }], maxZoom: 0.7 } : FIT);
  });
  useEffect(() => refit(), [width, height]);

  const nodes = drawing.nodes.map((node): FlowNode => {
    const event = eventOf(node.id, events);
    const size = { ...SIZE, height: SIZE.height + STEP_ROW_HEIGHT * Math.ceil(node.steps.length / 2) };
    return {
      id: node.id,
      type: "stage",
      ...size,
      measured: size,
      position: dragged?.id === node.id ? dragged.position : placeOf(node, looks),
      selected: node.id === selected,
      deletable: editable,
      ariaLabel: labelOf(node, looks),
      data: {
        node,
        label: labelOf(node, looks),
        usesLlm: !!types.find(({ type }) => type?.name === node.type)?.type?.usesLlm,
        status: statusOf(event, running),
        stepStatuses: node.steps.map(({ id }) => statusOf(eventOf(id, events), running)),
        milliseconds: event?.durationMs ?? 0,
      },
    };
  });

  function drawn(edge: DrawnEdge): FlowEdge {
    const [from, to] = [edge.source, edge.target].map((id) => nodes.find((node) => node.id === id)!.data) as [
      FlowNode["data"],
      FlowNode["data"],
    ];
    const inUse = from.status === "done" && to.status !== "idle";
    const importedLabel = looks?.edgeFields[edge.id]?.label;
    return {
      id: edge.id,
      type: "particle",
      source: edge.source,
      target: edge.target,
      sourceHandle: from.node.kind === "intentClassifier" ? edge.handle || "planner" : undefined,
      selected: edge.id === selectedEdge,
      deletable: editable && !edge.bypass,
      data: {
        note: edge.bypass ? "bypass" : typeof importedLabel === "string" ? importedLabel : undefined,
        payload: inUse ? payloadOf(eventOf(edge.source, events)!) : undefined,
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
      if (!change.dragging) editing?.change(withLook(editing.pipeline, change.id, position));
    }
  };
  const onEdgesChange: OnEdgesChange<FlowEdge> = (changes) => {
    const picks = [...changes].filter((change) => change.type === "select");
    if (picks.length) setSelectedEdge(picks.find((change) => change.selected)?.id);
  };

  return (
    <ReactFlow
      nodes={nodes}
      edges={drawing.edges.map(drawn)}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      onDelete={(gone) => {
        for (const { data } of gone.nodes) void editing?.edit(removal(data.node));
        if (gone.nodes.length) return;
        for (const { source, target } of gone.edges)
          void editing?.edit({ case: "disconnect", value: { source, target } });
      }}
      isValidConnection={({ source, target }) => source !== target}
      onConnect={({ source, target, sourceHandle }) =>
        void editing?.edit({ case: "connect", value: { source, target, handle: sourceHandle ?? "" } })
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
