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
import type { DrawnNode } from "@v1/drawing_pb";
import { titleOf } from "../settings/names";

/** The kinds that have a switch, in the order of the switches. */
export const SWITCHES = ["denseRetrieval", "sparseRetrieval", "rerank", "ingest", "scan"];
/** The intent node's source handles. */
export const HANDLES = ["chitchat", "ingest", "planner"];

const KINDS: Record<string, { icon: LucideIcon; caption: string }> = {
  intentClassifier: { icon: Split, caption: "Picks the branch" },
  chitchat: { icon: MessageCircle, caption: "Greets and thanks" },
  planner: { icon: Route, caption: "Writes the queries" },
  denseRetrieval: { icon: Waypoints, caption: "By meaning" },
  sparseRetrieval: { icon: TextSearch, caption: "By keywords" },
  rerank: { icon: ListOrdered, caption: "Reads the best" },
  ingest: { icon: FileInput, caption: "Stores attachments" },
  scan: { icon: ScanText, caption: "Applies a playbook" },
  answer: { icon: PenLine, caption: "Cites its evidence" },
};

export const kindOf = ({ kind, type }: DrawnNode) => KINDS[kind] ?? { icon: Blocks, caption: titleOf(type) };
