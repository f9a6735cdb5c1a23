import type { JsonObject } from "@bufbuild/protobuf";
import type { Looks, PipelineNode, Tool } from "@v1/definitions_pb";
import type { DrawnNode } from "@v1/drawing_pb";
import type { NodeTypeInfo } from "@v1/pipelines_pb";
import { X } from "lucide-react";
import type { Editing } from "../pipelines/editing";
import { SharedTool } from "../pipelines/SharedTool";
import { infoOf, type Catalogue } from "../pipelines/StageList";
import { titleOf } from "../settings/names";
import { SettingField } from "../settings/SettingField";
import { RETRIEVE, SettingsForm } from "../settings/SettingsForm";
import { valueAt, withValue } from "../settings/values";
import { IconButton } from "../ui/Button";
import { Switch, TextField } from "../ui/fields";
import { Callout } from "../ui/states";
import { labelOf, withLook } from "./looks";

/** The retrieval tool's settings that each kind of node stands for, by a layout's names for them. */
const SEARCH_SETTINGS: Record<string, Record<string, string>> = {
  denseRetrieval: { weight: "join.weights.dense", top_k: "dense.candidates" },
  sparseRetrieval: { weight: "join.weights.sparse", top_k: "sparse.candidates" },
  rerank: { top_k: "top_k" },
  answer: { top_k: "top_k" },
};

interface Props {
  node: DrawnNode;
  looks?: Looks;
  types: NodeTypeInfo[];
  tools: Tool[];
  /** Absent for those who may only look. */
  editing?: Editing;
  onClose: () => void;
}

export function Inspector({ node, looks, types, tools, editing, onClose }: Props) {
  const info = types.find(({ type }) => type?.name === node.type);
  const label = labelOf(node, looks);
  return (
    <section className="inspector stack" aria-label={`Settings of ${label}`}>
      <div className="row">
        <h2 className="clip grow">{label}</h2>
        <IconButton icon={X} label="Close the settings" onClick={onClose} />
      </div>
      <p className="muted small">{info?.type?.description.replaceAll("`", "")}</p>
      {node.steps.length > 0 && (
        <p className="muted small">
          These steps run with it: {node.steps.map(({ type }) => titleOf(type)).join(", ")}.
        </p>
      )}
      {(!info || (info.type?.codeDigest && !info.running)) && (
        <Callout tone="warning">No service is running {node.type}.</Callout>
      )}
      {editing && (
        <>
          <TextField
            label="Label"
            placeholder={node.usualLabel}
            value={looks?.nodes[node.id]?.label ?? ""}
            onChange={(typed) => editing.change(withLook(editing.pipeline, node.id, { label: typed }))}
          />
          {node.kind in SEARCH_SETTINGS ? (
            <SearchSettings kind={node.kind} catalogue={{ types, tools }} editing={editing} />
          ) : (
            <OwnSettings node={node} catalogue={{ types, tools }} editing={editing} />
          )}
        </>
      )}
    </section>
  );
}

const withSettings = (node: PipelineNode, settings: JsonObject) => ({
  ...node,
  settings: Object.keys(settings).length ? settings : undefined,
});

function SearchSettings({ kind, catalogue, editing }: { kind: string; catalogue: Catalogue; editing: Editing }) {
  const { pipeline } = editing;
  const tool = pipeline.nodes.find((each) => infoOf(each, catalogue)?.type?.name === RETRIEVE && !each.capability);
  if (!tool) return null;
  const inherited = catalogue.tools.find(({ name }) => name === tool.tool)?.settings ?? pipeline.search ?? {};
  return (
    <>
      <div className="fields">
        {Object.entries(SEARCH_SETTINGS[kind]!).map(([name, path]) => {
          const info = infoOf(tool, catalogue)!.settings.find((each) => `${path}.`.startsWith(`${each.name}.`))!;
          return (
            <SettingField
              key={name}
              info={{ ...info, name, kind: info.kind.replace("map of ", "") }}
              own={valueAt(tool.settings ?? {}, path)}
              inherited={valueAt(inherited, path) ?? (name === "weight" ? 1 : undefined)}
              onChange={(value) => editing.changeNode(withSettings(tool, withValue(tool.settings ?? {}, path, value)))}
            />
          );
        })}
      </div>
      {tool.tool && <SharedTool name={tool.tool} />}
    </>
  );
}

function OwnSettings({ node, catalogue, editing }: { node: DrawnNode; catalogue: Catalogue; editing: Editing }) {
  const own = editing.pipeline.nodes.find(({ id }) => id === node.owner);
  if (!own) return null;
  const isOff = own.enabled === false;
  return (
    <>
      {(isOff || (node.kind === "tool" && !node.type.startsWith("answer."))) && (
        <Switch
          label="Switched on"
          checked={!isOff}
          onChange={(on) => editing.changeNode({ ...own, enabled: on ? undefined : false })}
        />
      )}
      <SettingsForm
        settings={infoOf(own, catalogue)?.settings ?? []}
        values={own.settings}
        inherited={catalogue.tools.find(({ name }) => name === own.tool)?.settings}
        onChange={(settings) => editing.changeNode(withSettings(own, settings))}
      />
      {own.tool && <SharedTool name={own.tool} />}
    </>
  );
}
