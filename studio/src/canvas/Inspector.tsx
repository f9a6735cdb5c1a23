import type { JsonObject } from "@bufbuild/protobuf";
import type { LayoutConfig, NodeTypeInfo, SettingInfo } from "@v1/pipelines_pb";
import { X } from "lucide-react";
import { titleOf } from "../settings/names";
import { RETRIEVE, SettingsForm } from "../settings/SettingsForm";
import { isObject } from "../settings/values";
import { IconButton } from "../ui/Button";
import { SelectField, TextField, type Choice } from "../ui/fields";
import { Callout } from "../ui/states";
import { kindOf } from "./kinds";
import { labelOf, type LayoutNode } from "./layout";
import { isPlaceable } from "./tools";

/** A layout's own names for the settings of the retrieval tool. */
const SETTINGS: Record<string, Record<string, string>> = {
  denseRetrieval: { weight: "join.weights", top_k: "dense.candidates" },
  sparseRetrieval: { weight: "join.weights", top_k: "sparse.candidates" },
  rerank: { top_k: "top_k" },
  answer: { top_k: "top_k" },
};

function settingsOf(node: LayoutNode, types: NodeTypeInfo[]): SettingInfo[] {
  const declared = types.find(({ type }) => type?.name === RETRIEVE)?.settings ?? [];
  return Object.entries(SETTINGS[node.type] ?? {}).flatMap(([name, source]) =>
    declared
      .filter((info) => info.name === source)
      .map((info) => ({ ...info, name, kind: info.kind.replace("map of ", "") })),
  );
}

interface Props {
  node: LayoutNode;
  types: NodeTypeInfo[];
  config?: LayoutConfig;
  onChange?: (data: JsonObject) => void;
  onClose: () => void;
}

export function Inspector({ node, types, config, onChange, onClose }: Props) {
  const { runs, caption } = kindOf(node);
  const info = types.find(({ type }) => type?.name === runs);
  const { data } = node;
  const tools = types.filter(isPlaceable).map(({ type }): Choice => [type!.name, titleOf(type!.name)]);
  const topK = (node.type.endsWith("Retrieval") ? config?.topKRetrieval : config?.topK) ?? null;
  return (
    <section className="inspector" aria-label={`Settings of ${labelOf(node)}`}>
      <div className="row">
        <h2 className="clip grow">{labelOf(node)}</h2>
        <IconButton icon={X} label="Close the settings" onClick={onClose} />
      </div>
      <p className="muted small">{info?.type?.description ?? `${caption}.`}</p>
      <fieldset className="stack" disabled={!onChange}>
        {runs && !info?.running && node.type === "tool" && (
          <Callout tone="warning">No service is running {runs}.</Callout>
        )}
        <TextField
          label="Label"
          value={typeof data.label === "string" ? data.label : ""}
          onChange={(label) => onChange?.({ ...data, label })}
        />
        {node.type === "tool" ? (
          <>
            {!info && (
              <SelectField
                label="Tool"
                choices={[["", "None"], ...tools]}
                value=""
                onChange={(tool) => onChange?.({ ...data, tool, settings: {} })}
              />
            )}
            <SettingsForm
              settings={info?.settings ?? []}
              values={isObject(data.settings) ? data.settings : {}}
              onChange={(settings) => onChange?.({ ...data, settings })}
            />
          </>
        ) : (
          <SettingsForm
            settings={settingsOf(node, types)}
            values={data}
            inherited={{ weight: 1, top_k: topK }}
            onChange={(values) => onChange?.(values)}
          />
        )}
      </fieldset>
    </section>
  );
}
