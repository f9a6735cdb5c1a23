/** Puts the canvas's changes to the default pipeline in force, and keeps them in this browser over a restart. */
import { fromJson, toJson, type JsonObject } from "@bufbuild/protobuf";
import { PipelineSchema } from "@v1/definitions_pb";
import { PipelineService, type LayoutState } from "@v1/pipelines_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { call } from "../api/transport";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { copyOf, put } from "./copies";

const KEY = "pipeline-layout-v1";
const POST_AFTER_MS = 300;
const { endLayout: endCall, getLayout, postLayout } = PipelineService.method;

/** What is stored is a layout file, with this in its field `citebus`. */
interface Origin {
  pipeline: JsonObject;
  /** The hash of the live layout that this browser last posted. */
  hash: string;
  /** The pipeline has a later change, which was not posted. */
  changed?: boolean;
}
type Stored = JsonObject & { citebus?: Origin };

/** The file of a stored layout that is no longer in force, and was not posted again. */
export const useLeftOver = create<{ file?: string }>(() => ({}));
let timer: ReturnType<typeof setTimeout> | undefined;
let posting = Promise.resolve();

function stored(): Stored | undefined {
  try {
    return (JSON.parse(localStorage.getItem(KEY) ?? "null") as Stored | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function storeChange() {
  const copy = copyOf(DEFAULT_PIPELINE);
  if (!copy?.live) return;
  const citebus = { pipeline: toJson(PipelineSchema, copy.pipeline), hash: copy.layout, changed: true };
  localStorage.setItem(KEY, JSON.stringify({ version: 1, nodes: [], edges: [], ...stored(), citebus }));
}

addEventListener("beforeunload", storeChange);

function storePosted(pipeline: JsonObject, { live, file, hash }: LayoutState) {
  if (!live) return localStorage.removeItem(KEY);
  const layout = JSON.parse(new TextDecoder().decode(file)) as JsonObject;
  localStorage.setItem(KEY, JSON.stringify({ ...layout, citebus: { pipeline, hash } }));
}

/** One at a time, so that the last change is the one in force. */
function post(resumes = "") {
  posting = posting.then(async () => {
    const copy = copyOf(DEFAULT_PIPELINE);
    if (!copy?.live) return;
    let refusal: string | undefined;
    let { layout } = copy;
    try {
      const { state } = await call(postLayout, { pipeline: copy.pipeline, resumes });
      storePosted(toJson(PipelineSchema, copy.pipeline) as JsonObject, state!);
      layout = state!.hash;
    } catch (error) {
      refusal = (error as Error).message;
    }
    await refresh();
    const latest = copyOf(DEFAULT_PIPELINE);
    if (latest === copy) put("copies", DEFAULT_PIPELINE, refusal ? { ...copy, refusal } : undefined);
    else if (latest) put("copies", DEFAULT_PIPELINE, { ...latest, layout });
  });
}

export function postSoon() {
  useLeftOver.setState({ file: undefined });
  clearTimeout(timer);
  timer = setTimeout(() => {
    storeChange();
    post();
  }, POST_AFTER_MS);
}

/** When the app starts. A stored layout is posted again only if nobody has ended or replaced it. */
export async function resumeLayout() {
  const { citebus: origin, ...file } = stored() ?? {};
  if (!Array.isArray(file.nodes)) return;
  const { hash, resumable } = (await call(getLayout, {})).state!;
  const isInForce = origin?.hash === hash;
  const isResumable = !!resumable && origin?.hash === resumable;
  if (!origin || !(isInForce || isResumable)) return useLeftOver.setState({ file: JSON.stringify(file) });
  if (isInForce && !origin.changed) return;
  put("copies", DEFAULT_PIPELINE, { pipeline: fromJson(PipelineSchema, origin.pipeline), live: true, layout: hash });
  post(isResumable ? resumable : "");
}

/** After Apply or End. */
export async function forgetLayout() {
  clearTimeout(timer);
  if (copyOf(DEFAULT_PIPELINE)?.live) put("copies", DEFAULT_PIPELINE, undefined);
  put("histories", DEFAULT_PIPELINE, undefined);
  await posting;
  forgetStored();
}

export function forgetStored() {
  localStorage.removeItem(KEY);
  useLeftOver.setState({ file: undefined });
}

export async function endLayout() {
  await forgetLayout();
  await call(endCall, {});
}
