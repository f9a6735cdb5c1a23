/** The order in which the stage view lists a pipeline's nodes. */
import type { Pipeline, PipelineNode } from "@v1/definitions_pb";
import type { Stage } from "@v1/node_pb";

export type StageOf = (node: PipelineNode) => Stage;

function countBefore({ edges }: Pipeline, id: string) {
  const found = new Set([id]);
  for (const each of found) edges.filter(({ target }) => target === each).forEach(({ source }) => found.add(source));
  return found.size - 1;
}

/** By stage, and within one as they run. */
export function inOrder(pipeline: Pipeline, stageOf: StageOf): PipelineNode[] {
  const depth = (node: PipelineNode) => (node.capability ? pipeline.nodes.length : countBefore(pipeline, node.id));
  return pipeline.nodes.toSorted((a, b) => stageOf(a) - stageOf(b) || depth(a) - depth(b));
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
