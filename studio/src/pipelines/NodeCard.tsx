import type { JsonObject } from "@bufbuild/protobuf";
import type { PipelineNode } from "@v1/definitions_pb";
import type { NodeTypeInfo } from "@v1/pipelines_pb";
import { ArrowDown, ArrowUp, ChevronRight, Trash2 } from "lucide-react";
import { useState } from "react";
import { titleOf } from "../settings/names";
import { SettingsForm } from "../settings/SettingsForm";
import { Badge, CostBadge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { LinesField, NumberField, Switch, TextField } from "../ui/fields";
import { Disclosure } from "../ui/layout";
import { SharedTool } from "./SharedTool";

interface Props {
  node: PipelineNode;
  /** Absent when no service has announced its type. */
  info?: NodeTypeInfo;
  inherited?: JsonObject;
  startsOpen: boolean;
  onChange: (node: PipelineNode) => void;
  onRemove: () => void;
  onUp?: () => void;
  onDown?: () => void;
}

export function NodeCard({ node, info, inherited, startsOpen, onChange, onRemove, onUp, onDown }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const title = titleOf(info?.type?.name ?? node.type) || node.id;
  const on = node.enabled !== false;
  const writesTheAnswer = !!info?.type?.name.startsWith("answer.");
  const set = (change: Partial<PipelineNode>) => onChange({ ...node, ...change });
  return (
    <li className={`card node-card ${on ? "" : "off"}`} aria-label={title}>
      <div className="row">
        <button type="button" className="node-summary grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <span className="row wrap">
            <strong>{title}</strong>
            <CostBadge usesLlm={info?.type?.usesLlm} />
            {node.tool && <Badge tone="accent">Shared: {node.tool}</Badge>}
            {node.capability && <Badge tone="accent">Capability: {node.id}</Badge>}
            {(!info || (info.type?.codeDigest && !info.running)) && <Badge tone="danger">Not running</Badge>}
          </span>
          <span className="muted small">{info?.type?.description.replaceAll("`", "")}</span>
        </button>
        {(onUp || onDown) && (
          <>
            <IconButton icon={ArrowUp} label={`Move ${title} up`} disabled={!onUp} onClick={onUp} />
            <IconButton icon={ArrowDown} label={`Move ${title} down`} disabled={!onDown} onClick={onDown} />
          </>
        )}
        {(!writesTheAnswer || !on) && (
          <Switch
            hideLabel
            label={title}
            checked={on}
            onChange={(checked) => set({ enabled: checked ? undefined : false })}
          />
        )}
        <IconButton icon={Trash2} label={`Remove ${title}`} onClick={onRemove} />
      </div>
      {open && (
        <div className="node-settings stack">
          {node.tool && <SharedTool name={node.tool} />}
          {node.capability && (
            <TextField
              label="Good for"
              help="What a deep mode's LLM is told about it."
              value={node.description}
              onChange={(description) => set({ description })}
            />
          )}
          <SettingsForm
            settings={info?.settings ?? []}
            values={node.settings}
            inherited={inherited}
            onChange={(settings) => set({ settings: Object.keys(settings).length ? settings : undefined })}
          />
          <Disclosure title="Execution" note={info?.type?.usesLlm ? "timeout, model, instructions" : "timeout"}>
            <div className="fields">
              <NumberField
                label="Timeout in seconds"
                placeholder="Default"
                min={0}
                value={node.timeoutSeconds}
                onChange={(timeoutSeconds) => set({ timeoutSeconds })}
              />
              {info?.type?.usesLlm && (
                <>
                  <TextField
                    label="Model"
                    placeholder="The deployment's"
                    value={node.model}
                    onChange={(model) => set({ model })}
                  />
                  <LinesField
                    label="Instructions"
                    value={node.instructions}
                    onChange={(instructions) => set({ instructions })}
                  />
                </>
              )}
            </div>
          </Disclosure>
        </div>
      )}
    </li>
  );
}
