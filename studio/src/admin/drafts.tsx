/** What the views of pipelines, tools, prompts and modes share. */
import { PipelineService, type Draft } from "@v1/pipelines_pb";
import type { ReactNode } from "react";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { Badge } from "../ui/Badge";
import { Confirm } from "../ui/Dialog";

export const MODE_PROMPTS = ["orchestrator", "answer"];
export const PIPELINE_PROMPTS = ["retrieval_semantic_query", "retrieval_keyword_query", "chunk_selection"];

export const useDrafts = () => useRpc(PipelineService.method.getDrafts, {});
export const isWaiting = (draft: Draft) => draft.state !== "applied";

/** Saving under a name that is in use would replace that definition. */
export function refuseTaken(kind: string, name: string, others: { name: string }[]) {
  if (others.some((each) => each.name === name))
    throw new Error(`There is a ${kind} named “${name}” already. Choose another name.`);
}

export function DraftBadge({ draft }: { draft?: Draft }) {
  if (!draft) return null;
  return isWaiting(draft) ? (
    <Badge tone="warning" title={`Saved by ${draft.savedBy}`}>
      Draft: {draft.state}
    </Badge>
  ) : (
    <Badge tone="good">Applied</Badge>
  );
}

interface Props {
  kind: string;
  name: string;
  trigger: (open: () => void) => ReactNode;
  onDeleted?: () => void;
}

export function DeleteDefinition({ kind, name, trigger, onDeleted }: Props) {
  return (
    <Confirm
      title={`Delete this ${kind}?`}
      submit="Delete"
      trigger={trigger}
      act={() => call(PipelineService.method.deleteDefinition, { kind, name }).then(onDeleted)}
    >
      The next Apply removes <strong>{name}</strong>. A built-in one goes back to what Citebus ships.
    </Confirm>
  );
}
