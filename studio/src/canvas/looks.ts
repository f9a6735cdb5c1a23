/** A node's label and place. They are part of the pipeline, and change nothing that runs. */
import { create } from "@bufbuild/protobuf";
import { LooksSchema, NodeLookSchema, type Looks, type NodeLook, type Pipeline } from "@v1/definitions_pb";
import type { DrawnNode } from "@v1/drawing_pb";

export const labelOf = (node: DrawnNode, looks?: Looks) => looks?.nodes[node.id]?.label || node.usualLabel;

export function placeOf(node: DrawnNode, looks?: Looks) {
  const look = looks?.nodes[node.id];
  return { x: look?.x ?? node.usualX, y: look?.y ?? node.usualY };
}

export function withLook(pipeline: Pipeline, id: string, change: Partial<NodeLook>): Pipeline {
  const looks = pipeline.looks ?? create(LooksSchema);
  const look = { ...(looks.nodes[id] ?? create(NodeLookSchema)), ...change };
  return { ...pipeline, looks: { ...looks, nodes: { ...looks.nodes, [id]: look } } };
}
