import {
  Blocks,
  FileInput,
  ListOrdered,
  MessageCircle,
  PenLine,
  Route,
  ScanText,
  Split,
  TextSearch,
  Waypoints,
  type LucideIcon,
} from "lucide-react";
import type { LayoutNode } from "./layout";

interface Kind {
  icon: LucideIcon;
  caption: string;
  /** The node type that does its work. */
  runs?: string;
}

const KINDS: Record<string, Kind> = {
  intentClassifier: { icon: Split, caption: "Picks the branch", runs: "intent.classify" },
  chitchat: { icon: MessageCircle, caption: "Greets and thanks", runs: "intent.chitchat" },
  planner: { icon: Route, caption: "Writes the queries", runs: "planner.plan" },
  denseRetrieval: { icon: Waypoints, caption: "By meaning", runs: "dense.search" },
  sparseRetrieval: { icon: TextSearch, caption: "By keywords", runs: "sparse.search" },
  rerank: { icon: ListOrdered, caption: "Reads the best", runs: "rerank.cross_encoder" },
  ingest: { icon: FileInput, caption: "Stores attachments", runs: "gateway.ingest" },
  scan: { icon: ScanText, caption: "Applies a playbook", runs: "scan.review" },
  answer: { icon: PenLine, caption: "Cites its evidence", runs: "answer.compose" },
};

export function kindOf({ type, data }: LayoutNode): Kind {
  const runs = typeof data.tool === "string" ? data.tool : undefined;
  return KINDS[type] ?? { icon: Blocks, caption: runs ? "Tool" : "Passes its input on", runs };
}
