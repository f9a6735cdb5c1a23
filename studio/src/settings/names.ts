import { Stage } from "@v1/node_pb";
import { spoken } from "../ui/format";

const TITLES: Record<string, string> = {
  "gateway.retrieve": "Retrieval",
  "intent.classify": "Intent",
  "planner.plan": "Planner",
  "planner.expand_multi_query": "Expand identifiers",
  "planner.multi_query": "Multi-query",
  "planner.compress": "Compress history",
  "dense.search": "Dense search",
  "sparse.search": "Sparse search",
  "scan.review": "Scan",
  "answer.compose": "Answer",
};

/** A node type's name for people. Any other is made from its own name. */
export const titleOf = (type: string) => TITLES[type] ?? spoken(type.slice(type.indexOf(".") + 1));

export function stageName(stage: Stage) {
  if (stage <= Stage.QUERY) return "Pre-retrieval";
  return stage === Stage.CHUNK || stage === Stage.EVIDENCE ? "Post-retrieval" : spoken(Stage[stage]);
}
