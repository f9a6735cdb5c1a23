/** Changes to a pipeline as the stage view shows it. One that has edges keeps them in step. */
import { create } from "@bufbuild/protobuf";
import { PipelineEdgeSchema, type Pipeline, type PipelineNode } from "@v1/definitions_pb";
import type { Stage } from "@v1/node_pb";
import { reached } from "../canvas/wiring";

export type StageOf = (node: PipelineNode) => Stage;

const edge = (source: string, target: string, branch = "") => create(PipelineEdgeSchema, { source, target, branch });

/** By stage, and within one as they run. */
export function inOrder({ nodes, edges }: Pipeline, stageOf: StageOf): PipelineNode[] {
  const reversed = edges.map(({ source, target }) => ({ source: target, target: source }));
  const depth = (node: PipelineNode) => (node.capability ? nodes.length : reached(reversed, node.id).size);
  return nodes.toSorted((a, b) => stageOf(a) - stageOf(b) || depth(a) - depth(b));
}

/** The one must run right after the other, in the same stage. */
export function canSwap(
  { edges }: Pipeline,
  first: PipelineNode | undefined,
  second: PipelineNode | undefined,
  stageOf: StageOf,
) {
  if (!first || !second || first.capability || second.capability || stageOf(first) !== stageOf(second)) return false;
  return (
    !edges.length || edges.some(({ source, target, branch }) => source === first.id && target === second.id && !branch)
  );
}

export function swap(pipeline: Pipeline, first: PipelineNode, second: PipelineNode): Pipeline {
  const other = (id: string) => (id === first.id ? second.id : id === second.id ? first.id : id);
  return {
    ...pipeline,
    nodes: pipeline.nodes.map((node) => pipeline.nodes.find(({ id }) => id === other(node.id))!),
    edges: pipeline.edges.map(({ source, target, branch }) => edge(other(source), other(target), branch)),
  };
}

export function remove(pipeline: Pipeline, id: string): Pipeline {
  const incoming = pipeline.edges.filter(({ target }) => target === id);
  const outgoing = pipeline.edges.filter(({ source }) => source === id);
  const bypasses = incoming.flatMap((first) => outgoing.map((last) => edge(first.source, last.target, first.branch)));
  const others = pipeline.edges.filter(({ source, target }) => source !== id && target !== id);
  return { ...pipeline, nodes: pipeline.nodes.filter((node) => node.id !== id), edges: [...others, ...bypasses] };
}

/** Adds a node at the end of its stage, on the path through `anchor`, which is the retrieval tool. */
export function append(
  pipeline: Pipeline,
  node: PipelineNode,
  anchor: PipelineNode | undefined,
  stageOf: StageOf,
): Pipeline {
  const { edges } = pipeline;
  const nodes = [...pipeline.nodes, node];
  if (!edges.length || node.capability || !anchor) return { ...pipeline, nodes };
  if (stageOf(node) <= stageOf(anchor)) {
    const led = edges.map((each) => (each.target === anchor.id ? edge(each.source, node.id, each.branch) : each));
    return { ...pipeline, nodes, edges: [...led, edge(node.id, anchor.id)] };
  }
  const later = reached(edges, anchor.id);
  const last =
    inOrder(pipeline, stageOf).findLast((each) => later.has(each.id) && stageOf(each) <= stageOf(node)) ?? anchor;
  const led = edges.map((each) => (each.source === last.id ? edge(node.id, each.target) : each));
  return { ...pipeline, nodes, edges: [...led, edge(last.id, node.id)] };
}
