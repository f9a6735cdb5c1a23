import { Stage } from "@v1/node_pb";
import { spoken } from "../ui/format";

/** The types of the stages that the gateway adds to a pipeline, by their ids. */
export const ADDED_STAGES = {
  focus: "gateway.focus",
  kind: "intent.recognise",
  follow_up: "gateway.follow_up",
  lookup: "gateway.lookup",
  read: "answer.read",
};
export const isAdded = (type: string) => Object.values(ADDED_STAGES).includes(type);

const TITLES: Record<string, string> = {
  "intent.recognise": "Kind of question",
  "gateway.follow_up": "Follow-up",
  "gateway.lookup": "Profile look-up",
  "answer.read": "Reader",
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
