import type { Definitions, Pipeline } from "@v1/definitions_pb";
import { Stage } from "@v1/node_pb";
import type { ListNodeTypesResponse } from "@v1/pipelines_pb";
import { PipelineLimitsSchema } from "@v1/settings_pb";
import { useState, type ReactNode } from "react";
import { MessageForm, SettingsForm } from "../settings/SettingsForm";
import { Badge, CostBadge } from "../ui/Badge";
import { TextField } from "../ui/fields";
import { Section } from "../ui/layout";
import { Tabs } from "../ui/Tabs";
import { AddedStages } from "./AddedStages";
import type { Editing } from "./editing";
import { infoOf, StageList, stageOf } from "./StageList";
import { StagePrompts } from "./StagePrompts";

const TABS = {
  "Pre-retrieval": {
    stages: [Stage.INTENT, Stage.QUERY],
    lead: "These shape the query, from top to bottom. None can widen what the asker may read.",
  },
  Retrieval: {
    stages: [Stage.RETRIEVAL, Stage.SCAN],
    lead: "One tool searches by default. Further ones are capabilities, which a deep mode may call. Attachments take the scan's branch.",
  },
  "Post-retrieval": {
    stages: [Stage.CHUNK, Stage.EVIDENCE],
    lead: "These order, score and drop candidates, from top to bottom.",
  },
  Generation: {
    stages: [Stage.GENERATION],
    lead: "The prompt is built from the asker's own question, and each citation is checked.",
  },
  Research: { stages: [Stage.RESEARCH], lead: "These make a literature report, from top to bottom." },
};
type Tab = keyof typeof TABS | "General";
const TAB_OF_PROMPT: Record<string, Tab> = {
  retrieval_semantic_query: "Pre-retrieval",
  retrieval_keyword_query: "Pre-retrieval",
  chunk_selection: "Post-retrieval",
};

interface Props {
  editing: Editing;
  definitions: Definitions;
  declared: ListNodeTypesResponse;
  /** Shown at the end of the General tab. */
  children: ReactNode;
}

export function StageView({ editing, definitions, declared, children }: Props) {
  const { pipeline, change: onChange } = editing;
  const catalogue = { types: declared.nodeTypes, tools: definitions.tools };
  const isResearch = pipeline.nodes.some((node) => stageOf(node, catalogue) === Stage.RESEARCH);
  const [tab, setTab] = useState<Tab>(isResearch ? "Research" : "Retrieval");
  const set = (change: Partial<Pipeline>) => onChange({ ...pipeline, ...change });
  const tabs = Object.entries(TABS)
    .filter(([name]) => isResearch === (name === "Research"))
    .map(([name, { stages }]) => {
      const nodes = pipeline.nodes.filter(
        (node) => node.enabled !== false && stages.includes(stageOf(node, catalogue)),
      );
      return [
        name as Tab,
        <>
          {name} <Badge>{nodes.length}</Badge>{" "}
          <CostBadge usesLlm={nodes.some((node) => infoOf(node, catalogue)?.type?.usesLlm)} />
        </>,
      ] as const;
    });
  const budgets = declared.nodeTypes
    .find(({ type }) => type?.name === "gateway.evidence")
    ?.settings.filter(({ name }) => name !== "top_k");
  const added = tab !== "General" && (
    <AddedStages pipeline={pipeline} stages={TABS[tab].stages} catalogue={catalogue} onChange={onChange} />
  );
  return (
    <Tabs label="Stages" tabs={[...tabs, ["General", "General"]]} value={tab} onChange={setTab}>
      {tab === "General" ? (
        <div className="page-body stack loose">
          <TextField label="Purpose" value={pipeline.purpose} onChange={(purpose) => set({ purpose })} />
          <Section title="Limits">
            <MessageForm
              schema={PipelineLimitsSchema}
              settings={declared.limits}
              value={pipeline.limits}
              onChange={(limits) => set({ limits })}
            />
          </Section>
          <Section title="Evidence budgets">
            <SettingsForm
              settings={budgets ?? []}
              values={pipeline.evidence}
              onChange={(evidence) => set({ evidence })}
            />
          </Section>
          {children}
        </div>
      ) : (
        <div key={tab} className="page-body stack">
          <p className="muted small">{TABS[tab].lead}</p>
          {tab === "Pre-retrieval" && added}
          <StageList editing={editing} stages={TABS[tab].stages} catalogue={catalogue} />
          {tab === "Post-retrieval" && added}
          <StagePrompts
            offered={definitions.prompts.filter(({ type }) => TAB_OF_PROMPT[type] === tab)}
            value={pipeline.prompts}
            onChange={(prompts) => set({ prompts })}
          />
        </div>
      )}
    </Tabs>
  );
}
