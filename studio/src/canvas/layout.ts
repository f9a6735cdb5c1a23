/** Layout files, which docs/layouts.md describes. They are checked here as the gateway checks them. */
import type { JsonObject } from "@bufbuild/protobuf";
import { isObject } from "../settings/values";

export interface LayoutNode {
  id: string;
  type: string;
  position: { x: number; y: number };
  data: JsonObject;
}

export interface LayoutEdge {
  id: string;
  source: string;
  target: string;
  type: string;
  sourceHandle?: string;
  targetHandle?: string;
  label?: string;
}

export interface Layout {
  version: 1;
  nodes: LayoutNode[];
  edges: LayoutEdge[];
  /** The edges of the nodes that have been removed, when they are not the default ones. */
  parked?: LayoutEdge[];
}

function builtIn(id: string, type: string, label: string, x: number, y: number): LayoutNode {
  return { id, type, position: { x, y }, data: { label } };
}

export function edge(source: string, target: string, sourceHandle?: string): LayoutEdge {
  return { id: `${source}-${target}`, source, target, type: "particle", ...(sourceHandle && { sourceHandle }) };
}

export const HANDLES = ["chitchat", "ingest", "planner"];
export const SWITCHES = ["denseRetrieval", "sparseRetrieval", "rerank", "ingest", "scan"];
export const DEFAULT_LAYOUT: Layout = {
  version: 1,
  nodes: [
    builtIn("intent", "intentClassifier", "Intent", 450, 0),
    builtIn("chitchat", "chitchat", "Chitchat", 100, 220),
    builtIn("planner", "planner", "Planner", 450, 220),
    builtIn("dense", "denseRetrieval", "Dense", 280, 440),
    builtIn("sparse", "sparseRetrieval", "Sparse", 620, 440),
    builtIn("rerank", "rerank", "Rerank", 450, 660),
    builtIn("ingest", "ingest", "Ingest", 100, 440),
    builtIn("scan", "scan", "Scan", 100, 660),
    builtIn("answer", "answer", "Answer", 450, 880),
  ],
  edges: [
    ...["chitchat", "planner", "ingest"].map((branch) => edge("intent", branch, branch)),
    edge("planner", "dense"),
    edge("planner", "sparse"),
    edge("dense", "rerank"),
    edge("sparse", "rerank"),
    edge("rerank", "answer"),
    edge("ingest", "scan"),
    edge("scan", "answer"),
  ],
};

export const usualNode = (type: string) => DEFAULT_LAYOUT.nodes.find((node) => node.type === type);
export const labelOf = (node: LayoutNode) => (typeof node.data.label === "string" && node.data.label) || node.id;

const PASSING = ["status", "active", "selected"];
const stripped = (item: JsonObject) =>
  Object.fromEntries(Object.entries(item).filter(([key]) => !PASSING.includes(key)));

/** Of the items that have an id and pass the test, the first with each id. */
function usable(items: unknown[], test: (item: JsonObject) => boolean): JsonObject[] {
  const kept = new Map<string, JsonObject>();
  for (const item of items.filter(isObject).filter(test)) {
    if (typeof item.id !== "string" || !item.id || kept.has(item.id)) continue;
    kept.set(item.id, { ...stripped(item), ...(isObject(item.data) && { data: stripped(item.data) }) });
  }
  return [...kept.values()];
}

function asNode(node: JsonObject, index: number): LayoutNode {
  const usual = usualNode(node.type as string);
  const { position, data } = node;
  const placed = isObject(position) && Number.isFinite(position.x) && Number.isFinite(position.y);
  return {
    ...node,
    position: placed ? position : (usual?.position ?? { x: 840, y: 110 * index }),
    data: isObject(data) ? data : { ...usual?.data },
  } as LayoutNode;
}

function edgesIn(items: unknown[], isEnd: (end: unknown) => boolean) {
  const kept = usable(items, (each) => isEnd(each.source) && isEnd(each.target));
  return kept.map((each) => ({ ...each, type: each.type === "default" ? "default" : "particle" }) as LayoutEdge);
}

/** Drops what can't be used, keeps unknown fields, and throws a sentence for a file that is no layout. */
export function readLayout(text: string): Layout {
  let whole: unknown;
  try {
    whole = JSON.parse(text);
  } catch (error) {
    throw new Error(`The file is not valid JSON: ${(error as Error).message}.`, { cause: error });
  }
  if (!isObject(whole) || !Array.isArray(whole.nodes) || !Array.isArray(whole.edges)) {
    throw new Error('A layout must be an object with the arrays "nodes" and "edges".');
  }
  if (whole.version !== undefined && whole.version !== 1) {
    throw new Error(`The layout has version ${JSON.stringify(whole.version)}, and only 1 can be read.`);
  }
  const nodes = usable(whole.nodes, ({ type }) => type === "tool" || !!usualNode(type as string)).map(asNode);
  const ids = new Set<unknown>(nodes.map((node) => node.id));
  const edges = edgesIn(whole.edges, (end) => ids.has(end));
  const parked = Array.isArray(whole.parked) ? edgesIn(whole.parked, (end) => typeof end === "string") : undefined;
  return { ...whole, version: 1, nodes, edges, parked };
}

/** Whatever the order of their nodes, edges and fields. */
export function same(first: unknown, second: unknown): boolean {
  const ordered = (_: string, value: unknown) => {
    if (Array.isArray(value))
      return value.every(isObject)
        ? value.toSorted((a, b) => JSON.stringify(a.id ?? "").localeCompare(JSON.stringify(b.id ?? "")))
        : (value as unknown[]);
    return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b))) : value;
  };
  return JSON.stringify(first, ordered) === JSON.stringify(second, ordered);
}
