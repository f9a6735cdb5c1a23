import { PipelineService } from "@v1/pipelines_pb";
import { create } from "zustand";
import { refresh } from "../api/queries";
import { call } from "../api/transport";
import { DEFAULT_LAYOUT, readLayout, same, type Layout } from "./layout";

const KEY = "pipeline-layout-v1";
const SAVE_AFTER_MS = 300;
const MOST_UNDO = 100;

interface Edits {
  /** Absent until this browser has changed something. The canvas then draws what the gateway runs. */
  layout?: Layout;
  past: Layout[];
  future: Layout[];
  /** The gateway has not yet answered for the last change. */
  pending: boolean;
  refusal?: string;
}

const NO_EDITS: Edits = { layout: undefined, past: [], future: [], pending: false, refusal: undefined };
export const useEdits = create(() => NO_EDITS);
let timer: ReturnType<typeof setTimeout> | undefined;
let posting = Promise.resolve();

function save() {
  const { layout } = useEdits.getState();
  if (!layout || same(layout, DEFAULT_LAYOUT)) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, JSON.stringify(layout));
}

addEventListener("beforeunload", () => timer && save());

export const post = (layout: Layout) =>
  call(PipelineService.method.postLayout, { file: new TextEncoder().encode(JSON.stringify(layout)) });

/** One at a time, so that the last change is the one in force. */
export function publish() {
  useEdits.setState({ pending: true });
  posting = posting.then(async () => {
    const { layout } = useEdits.getState();
    if (!layout) return;
    const refusal = await post(layout).then(
      () => undefined,
      (error: Error) => error.message,
    );
    await refresh();
    if (useEdits.getState().layout === layout) useEdits.setState({ pending: false, refusal });
  });
}

function show(edits: Omit<Edits, "pending">) {
  useEdits.setState({ ...edits, pending: true });
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = undefined;
    save();
    publish();
  }, SAVE_AFTER_MS);
}

export function edit(before: Layout, layout: Layout) {
  show({ layout, past: [...useEdits.getState().past, before].slice(-MOST_UNDO), future: [] });
}

export function undo() {
  const { layout, past, future } = useEdits.getState();
  if (layout && past.length) show({ layout: past.at(-1), past: past.slice(0, -1), future: [layout, ...future] });
}

export function redo() {
  const { layout, past, future } = useEdits.getState();
  if (layout && future.length) show({ layout: future[0], past: [...past, layout], future: future.slice(1) });
}

/** When the app starts, a layout that this browser saved is put in force again. */
export function resumeLayout() {
  const saved = localStorage.getItem(KEY);
  if (saved === null) return;
  try {
    useEdits.setState({ layout: readLayout(saved) });
    publish();
  } catch {
    localStorage.removeItem(KEY);
  }
}

/** After Apply or End. A saved layout would come back at the next start, and lie over later revisions. */
export async function forgetLayout() {
  clearTimeout(timer);
  timer = undefined;
  useEdits.setState(NO_EDITS);
  save();
  await posting;
}

export async function endLayout() {
  await forgetLayout();
  await call(PipelineService.method.endLayout, {});
}
