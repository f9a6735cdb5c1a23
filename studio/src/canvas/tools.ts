/** Tool nodes, and the layout that draws a revision. */
import type { JsonObject } from "@bufbuild/protobuf";
import type { Pipeline } from "@v1/definitions_pb";
import { Stage, type NodeType } from "@v1/node_pb";
import type { LayoutConfig, NodeTypeInfo } from "@v1/pipelines_pb";
import { isAdded, titleOf } from "../settings/names";
import { valueAt } from "../settings/values";
import { DEFAULT_LAYOUT, edge, type Layout, type LayoutNode } from "./layout";
import { changeNode, connect, insertTool, switchNode } from "./wiring";

// The gateway marks the nodes that a layout has put in a pipeline with this.
const PLACED = "Placed by a layout.";

/** The types that only refine what they are given, and any custom one, can be put into the default pipeline. */
export function isPlaceable({ type }: NodeTypeInfo) {
  if (!type || type.action || type.name === "planner.plan" || isAdded(type.name)) return false;
  return (
    (!!type.codeDigest && type.stage <= Stage.GENERATION) || type.stage === Stage.QUERY || type.stage === Stage.CHUNK
  );
}

function freePlace(layout: Layout, y: number) {
  let x = 680;
  while (layout.nodes.some(({ position }) => Math.abs(position.x - x) < 180 && Math.abs(position.y - y) < 80)) x += 200;
  return { x, y };
}

/** Adds a tool where its stage is. */
export function addTool(layout: Layout, type: NodeType, given: Partial<LayoutNode> = {}, before?: string[]): Layout {
  const isEarly = type.stage <= Stage.QUERY;
  const isLeg = type.gives.includes("citebus.v1.Matches");
  const tool = {
    id: type.name.slice(type.name.indexOf(".") + 1),
    type: "tool",
    position: freePlace(layout, isEarly ? 110 : isLeg ? 440 : 770),
    data: { label: titleOf(type.name), tool: type.name },
    ...given,
  };
  if (!isLeg && type.stage < Stage.GENERATION)
    return insertTool(layout, tool, before ?? [isEarly ? "planner" : "answer"]);
  const placed = insertTool(layout, tool, []);
  const { id } = placed.nodes.at(-1)!;
  const isThere = (end: string) => placed.nodes.some((node) => node.id === end);
  const links = isLeg ? [edge("planner", id), edge(id, isThere("rerank") ? "rerank" : "answer")] : [edge("answer", id)];
  return links
    .filter((each) => isThere(each.source) && isThere(each.target))
    .reduce((all, each) => connect(all, each.source, each.target), placed);
}

/** Draws the default pipeline as it runs with no live layout. Only an admin can read its definition. */
export function layoutOf(config: LayoutConfig, pipeline: Pipeline | undefined, types: NodeTypeInfo[]): Layout {
  let layout = DEFAULT_LAYOUT;
  const retrieval = pipeline?.nodes.find(({ id }) => id === "retrieval")?.settings ?? {};
  for (const { id, data } of DEFAULT_LAYOUT.nodes) {
    const weight = valueAt(retrieval, `join.weights.${id}`);
    if (weight !== undefined && weight !== 1) layout = changeNode(layout, id, { data: { ...data, weight } });
  }
  for (const node of pipeline?.nodes.filter(({ description }) => description === PLACED) ?? []) {
    const type = types.find((each) => each.type?.name === node.type)?.type;
    const data: JsonObject = { label: titleOf(node.type), tool: node.type, settings: node.settings ?? {} };
    if (type) layout = addTool(layout, type, { id: node.id, data }, drawnAfter(pipeline!, node.id));
  }
  const off = {
    denseRetrieval: config.searchMode === "sparse",
    sparseRetrieval: config.searchMode === "dense",
    rerank: config.skipRerank,
    ingest: pipeline?.attachments === false,
    scan: !!pipeline?.nodes.some(({ id, enabled }) => id === "scan" && enabled === false),
  };
  return Object.entries(off).reduce((all, [type, isOff]) => (isOff ? switchNode(all, type, false) : all), layout);
}

/** The nearest nodes of the default layout that a pipeline's node leads to. */
function drawnAfter(pipeline: Pipeline, id: string): string[] {
  return pipeline.edges
    .filter(({ source }) => source === id)
    .flatMap(({ target }) => {
      if (target === "retrieval") return ["dense", "sparse"];
      return DEFAULT_LAYOUT.nodes.some((node) => node.id === target) ? [target] : drawnAfter(pipeline, target);
    });
}
