/** How the canvas and the stage view change a pipeline. The gateway makes every change to its graph. */
import { equals, toJsonString, type MessageInitShape } from "@bufbuild/protobuf";
import { PipelineSchema, type Pipeline, type PipelineNode } from "@v1/definitions_pb";
import type { PipelineEditSchema } from "@v1/drawing_pb";
import { PipelineService, type EditPipelineResponse, type GetDraftsResponse } from "@v1/pipelines_pb";
import { isWaiting } from "../admin/drafts";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { notify } from "../ui/notices";
import { copyOf, historyOf, NO_HISTORY, put, useCopies, type History } from "./copies";
import { postSoon } from "./liveLayout";

const MOST_UNDO = 100;
export type Edit = NonNullable<MessageInitShape<typeof PipelineEditSchema>["change"]>;

export interface Editing {
  pipeline: Pipeline;
  change: (pipeline: Pipeline) => void;
  changeNode: (node: PipelineNode) => void;
  /** What an edit would give, without making it. */
  preview: (edit: Edit) => Promise<EditPipelineResponse>;
  /** A refusal is a notice, and gives nothing. `adjust` adds to the same step of the undo history. */
  edit: (edit: Edit, adjust?: (edited: EditPipelineResponse) => Pipeline) => Promise<EditPipelineResponse | undefined>;
  undo?: () => void;
  redo?: () => void;
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** Whether the pipeline has a saved draft that waits for Apply. */
export function useHasDraft(name: string, all: GetDraftsResponse | undefined) {
  const state = useRpc(PipelineService.method.getLayout, {}).data?.state;
  const isSaved = !!all?.drafts.some((draft) => draft.kind === "pipeline" && draft.name === name && isWaiting(draft));
  return isSaved || (name === DEFAULT_PIPELINE && !!state?.inDraft);
}

/** On the canvas, a change to the default pipeline is in force at once, unless that pipeline has a draft. */
export function useEditing(name: string, all: GetDraftsResponse, view: "canvas" | "stages"): Editing | undefined {
  const copy = useCopies(({ copies }) => copies[name]);
  const { past, future } = useCopies(({ histories }) => histories[name]) ?? NO_HISTORY;
  const hasDraft = useHasDraft(name, all);
  const withLayout = name === DEFAULT_PIPELINE ? all.withLayout : undefined;
  const saved = withLayout ?? all.definitions?.pipelines.find((each) => each.name === name);
  if (!saved) return undefined;
  const latest = () => copyOf(name)?.pipeline ?? saved;

  function show(pipeline: Pipeline, history: History) {
    const earlier = copyOf(name);
    const live = view === "canvas" && name === DEFAULT_PIPELINE && !hasDraft && (earlier?.live ?? true);
    const isUnchanged = !live && toJsonString(PipelineSchema, pipeline) === toJsonString(PipelineSchema, saved!);
    put("copies", name, isUnchanged ? undefined : { pipeline, live, layout: earlier?.layout ?? all.layout });
    put("histories", name, history);
    if (live) postSoon();
  }
  function change(pipeline: Pipeline) {
    if (equals(PipelineSchema, pipeline, latest())) return;
    show(pipeline, { past: [...historyOf(name).past, latest()].slice(-MOST_UNDO), future: [] });
  }
  const preview = (edit: Edit) =>
    call(PipelineService.method.editPipeline, { pipeline: latest(), edit: { change: edit } });
  const edit: Editing["edit"] = (wanted, adjust) => {
    // One at a time, so that each is made to the result of the one before.
    const done = lastEdit.then(async () => {
      try {
        const edited = await preview(wanted);
        change(adjust?.(edited) ?? edited.pipeline!);
        return edited;
      } catch (error) {
        notify((error as Error).message, "danger");
        return undefined;
      }
    });
    lastEdit = done;
    return done;
  };
  return {
    pipeline: copy?.pipeline ?? saved,
    change,
    changeNode: (node) =>
      change({ ...latest(), nodes: latest().nodes.map((each) => (each.id === node.id ? node : each)) }),
    preview,
    edit,
    undo: past.length
      ? () => show(past.at(-1)!, { past: past.slice(0, -1), future: [latest(), ...future] })
      : undefined,
    redo: future.length ? () => show(future[0]!, { past: [...past, latest()], future: future.slice(1) }) : undefined,
  };
}
