import { PipelineService, type PipelineInfo } from "@v1/pipelines_pb";
import { useEffect } from "react";
import { useRpc } from "../api/queries";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { Badge } from "../ui/Badge";
import { Select, type Choice } from "../ui/fields";
import { count } from "../ui/format";
import { useChat } from "./store";

export const extraCalls = (info: PipelineInfo) => `+${count(info.extraLlmCalls, "LLM call")}`;
const choiceOf = (info: PipelineInfo): Choice => [info.name, `${info.name} · ${extraCalls(info)}`];

/** The pipeline and the mode of the next question, with what they cost beside the answer's own call. */
export function Pickers() {
  const { data } = useRpc(PipelineService.method.listPipelines, {});
  const chosen = useChat();
  const mode =
    data?.modes.find(({ name }) => name === chosen.mode) ?? data?.modes.find(({ name }) => name === "answer");
  const allowed =
    data?.pipelines.filter(
      ({ name, answers }) => answers && (!mode?.pipelines.length || mode.pipelines.includes(name)),
    ) ?? [];
  const named = (wanted?: string) => allowed.find(({ name }) => name === wanted);
  const pipeline = named(chosen.pipeline) ?? named(mode?.pipelines[0] ?? DEFAULT_PIPELINE);
  useEffect(() => {
    // A mode may rule the chosen pipeline out, and a revision may remove either.
    if (pipeline && mode) useChat.setState({ pipeline: pipeline.name, mode: mode.name });
  }, [pipeline, mode]);
  if (!data || !pipeline || !mode) return null;
  return (
    <>
      <Select
        label="Pipeline"
        title={pipeline.purpose}
        choices={allowed.map(choiceOf)}
        value={pipeline.name}
        onChange={(name) => useChat.setState({ pipeline: name })}
      />
      <Select
        label="Mode"
        title={mode.description}
        choices={data.modes.map(({ name }) => name)}
        value={mode.name}
        onChange={(name) => useChat.setState({ mode: name })}
      />
      {mode.policy === "deep" && mode.budget && (
        <Badge tone="llm">up to {count(mode.budget.llmCalls, "LLM call")}</Badge>
      )}
    </>
  );
}
