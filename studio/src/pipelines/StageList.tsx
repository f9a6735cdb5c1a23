import { create } from "@bufbuild/protobuf";
import { PipelineNodeSchema, type PipelineNode, type Tool } from "@v1/definitions_pb";
import { Stage } from "@v1/node_pb";
import type { NodeTypeInfo } from "@v1/pipelines_pb";
import { Plus } from "lucide-react";
import { useState } from "react";
import { isAdded, titleOf } from "../settings/names";
import { RETRIEVE } from "../settings/SettingsForm";
import { CostBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import type { Editing } from "./editing";
import { NodeCard } from "./NodeCard";
import { canSwap, inOrder } from "./stages";

export interface Catalogue {
  types: NodeTypeInfo[];
  tools: Tool[];
}

const toolOf = (node: PipelineNode, { tools }: Catalogue) => tools.find(({ name }) => name === node.tool);

export function infoOf(node: PipelineNode, catalogue: Catalogue) {
  const name = node.type || toolOf(node, catalogue)?.type;
  return catalogue.types.find(({ type }) => type?.name === name);
}

export const stageOf = (node: PipelineNode, catalogue: Catalogue) =>
  infoOf(node, catalogue)?.type?.stage ?? Stage.CHUNK;

interface Props {
  editing: Editing;
  stages: readonly Stage[];
  catalogue: Catalogue;
}

/** The nodes of one tab, in the order that they run. */
export function StageList({ editing, stages, catalogue }: Props) {
  const { pipeline, edit } = editing;
  const [choosing, setChoosing] = useState(false);
  const [added, setAdded] = useState("");
  const stage = (node: PipelineNode) => stageOf(node, catalogue);
  const retrieves = (node: PipelineNode) => infoOf(node, catalogue)?.type?.name === RETRIEVE;
  const nodes = inOrder(pipeline, stage).filter((node) => stages.includes(stage(node)));

  function add(node: PipelineNode) {
    setChoosing(false);
    void edit({ case: "add", value: node }, (edited) => {
      setAdded(edited.added);
      return edited.pipeline!;
    });
  }
  function mover(first?: PipelineNode, second?: PipelineNode) {
    if (!canSwap(pipeline, first, second, stage)) return undefined;
    return () => void edit({ case: "swap", value: { source: first!.id, target: second!.id } });
  }
  return (
    <>
      <ol className="stack tight">
        {nodes.map((node, index) => (
          <NodeCard
            key={node.id}
            node={node}
            info={infoOf(node, catalogue)}
            startsOpen={nodes.length === 1 || (retrieves(node) && !node.capability) || node.id === added}
            inherited={toolOf(node, catalogue)?.settings ?? (retrieves(node) ? pipeline.search : undefined)}
            onChange={editing.changeNode}
            onRemove={() => void edit({ case: "remove", value: node.id })}
            onUp={mover(nodes[index - 1], node)}
            onDown={mover(node, nodes[index + 1])}
          />
        ))}
      </ol>
      <Button className="add-tool" icon={Plus} onClick={() => setChoosing(true)}>
        Add a tool
      </Button>
      {choosing && <ToolChoice stages={stages} catalogue={catalogue} onAdd={add} onClose={() => setChoosing(false)} />}
    </>
  );
}

/** Routers and scans need edges, and the retrieval tool has the built-in legs and the reranker inside it. */
export function isAddable({ type }: NodeTypeInfo) {
  if (!type || type.action || type.branches.length || isAdded(type.name)) return false;
  return (
    !!type.codeDigest ||
    type.name === RETRIEVE ||
    [Stage.QUERY, Stage.CHUNK, Stage.RESEARCH].includes(type.stage) ||
    type.name.startsWith("answer.")
  );
}

function ToolChoice({
  stages,
  catalogue,
  onAdd,
  onClose,
}: Pick<Props, "stages" | "catalogue"> & { onAdd: (node: PipelineNode) => void; onClose: () => void }) {
  const own = catalogue.types.map(({ type }) =>
    create(PipelineNodeSchema, { id: type!.name.split(".").pop(), type: type!.name }),
  );
  const shared = catalogue.tools
    .filter((tool) => !tool.action)
    .map(({ name }) => create(PipelineNodeSchema, { id: name, tool: name }));
  return (
    <Dialog title="Add a tool" onClose={onClose}>
      <ul className="dialog-body tool-choice">
        {[...own, ...shared].map((node) => {
          const info = infoOf(node, catalogue);
          if (!info?.type || !isAddable(info) || !stages.includes(info.type.stage)) return null;
          return (
            <li key={node.type + node.tool}>
              <button type="button" onClick={() => onAdd(node)}>
                <span className="row">
                  <strong>{node.tool ? `${node.tool} (shared)` : titleOf(node.type)}</strong>
                  <CostBadge usesLlm={info.type.usesLlm} />
                </span>
                <span className="muted small">
                  {(toolOf(node, catalogue)?.description || info.type.description).replaceAll("`", "")}
                </span>
              </button>
            </li>
          );
        })}
      </ul>
    </Dialog>
  );
}
