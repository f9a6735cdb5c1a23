/** The forms of shared tools, shared prompts and modes. */
import { create } from "@bufbuild/protobuf";
import { ModeSchema, PromptSchema, ToolSchema, type Mode, type Prompt, type Tool } from "@v1/definitions_pb";
import { BudgetSchema } from "@v1/settings_pb";
import { titleOf } from "../settings/names";
import { MessageForm, RETRIEVE, SettingsForm, useNodeTypes } from "../settings/SettingsForm";
import { Checks, LinesField, SelectField, TextArea, TextField, type Choice } from "../ui/fields";
import { spoken } from "../ui/format";
import { Loaded } from "../ui/states";
import { DefinitionList, type FormProps } from "./DefinitionList";
import { MODE_PROMPTS, PIPELINE_PROMPTS } from "./drafts";

const POLICIES: Choice[] = [
  ["answer", "Answer: one pass"],
  ["retrieve", "Retrieve: the evidence alone"],
  ["deep", "Deep: several steps"],
];

export function Tools() {
  return (
    <DefinitionList
      kind="tool"
      title="Shared tools"
      lead="A node type with settings, which several pipelines can follow."
      blank={create(ToolSchema, { type: RETRIEVE })}
      describe={(tool) => [titleOf(tool.type), tool.description]}
      Form={ToolForm}
    />
  );
}

export function ToolForm({ value, set }: FormProps<Tool>) {
  return (
    <Loaded query={useNodeTypes()}>
      {({ nodeTypes }) => {
        const info = nodeTypes.find(({ type }) => type?.name === value.type);
        const names = nodeTypes
          .map(({ type }) => type!.name)
          .filter((name) => name === RETRIEVE || !name.startsWith("gateway."));
        return (
          <>
            <SelectField
              label="Type"
              help={info?.type?.description}
              disabled={!!value.etag}
              value={value.type}
              choices={names.map((name) => [name, `${titleOf(name)} (${name})`])}
              onChange={(type) => set({ type, settings: {}, model: "", instructions: [] })}
            />
            <TextField label="Description" value={value.description} onChange={(description) => set({ description })} />
            <SettingsForm
              key={value.type}
              settings={info?.settings ?? []}
              values={value.settings}
              onChange={(settings) => set({ settings })}
            />
            {info?.type?.usesLlm && (
              <>
                <TextField
                  label="Model"
                  placeholder="The deployment's"
                  value={value.model}
                  onChange={(model) => set({ model })}
                />
                <LinesField
                  label="Instructions"
                  value={value.instructions}
                  onChange={(instructions) => set({ instructions })}
                />
              </>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function Prompts() {
  return (
    <DefinitionList
      kind="prompt"
      title="Shared prompts"
      lead="Instructions for the LLM, which pipelines and modes add to their own."
      blank={create(PromptSchema, { type: "answer" })}
      describe={(prompt) => [spoken(prompt.type), prompt.text]}
      Form={PromptForm}
    />
  );
}

function PromptForm({ value, set }: FormProps<Prompt>) {
  return (
    <>
      <SelectField
        label="Type"
        value={value.type}
        onChange={(type) => set({ type })}
        choices={[...MODE_PROMPTS, ...PIPELINE_PROMPTS].map((type) => [type, spoken(type)])}
        help={MODE_PROMPTS.includes(value.type) ? "A mode takes this type." : "A pipeline takes this type."}
      />
      <TextArea label="Text" required className="tall" value={value.text} onChange={(text) => set({ text })} />
    </>
  );
}

export function Modes() {
  return (
    <DefinitionList
      kind="mode"
      title="Orchestrator modes"
      lead="How a question is run, and what it may spend."
      blank={create(ModeSchema, { policy: "answer" })}
      describe={(mode) => [spoken(mode.policy), mode.description]}
      Form={ModeForm}
    />
  );
}

function ModeForm({ value, all, set }: FormProps<Mode>) {
  const prompts = all.prompts.filter(({ type }) => MODE_PROMPTS.includes(type));
  const declared = useNodeTypes();
  const direct =
    declared.data?.nodeTypes.flatMap(({ type }) => /^gateway\.((?:read|list)_.+)/.exec(type!.name)?.[1] ?? []) ?? [];
  const names = Object.fromEntries(direct.map((name) => [name, spoken(name)]));
  return (
    <>
      <TextField label="Description" value={value.description} onChange={(description) => set({ description })} />
      <SelectField
        label="Policy"
        choices={POLICIES}
        value={value.policy}
        onChange={(policy) => set({ policy, tools: [] })}
      />
      <Checks
        label="Pipelines"
        help="With none ticked, it may run any. The first is its default."
        choices={all.pipelines.map(({ name }) => name)}
        value={value.pipelines}
        onChange={(pipelines) => set({ pipelines })}
      />
      {value.policy === "deep" && (
        <Checks
          label="Direct evidence tools"
          choices={direct}
          names={names}
          value={value.tools}
          onChange={(tools) => set({ tools })}
        />
      )}
      <Checks
        label="Shared prompts"
        choices={prompts.map(({ name }) => name)}
        value={value.prompts}
        onChange={(ticked) => set({ prompts: ticked })}
      />
      <h3>Budget</h3>
      <Loaded query={declared}>
        {({ budget }) => (
          <MessageForm
            schema={BudgetSchema}
            settings={budget}
            value={value.budget}
            onChange={(changed) => set({ budget: changed })}
          />
        )}
      </Loaded>
    </>
  );
}
