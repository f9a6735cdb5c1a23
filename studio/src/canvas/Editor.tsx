import "@xyflow/react/dist/style.css";
import { keepPreviousData } from "@tanstack/react-query";
import type { Tool } from "@v1/definitions_pb";
import type { Drawing } from "@v1/drawing_pb";
import { PipelineService, type GetDraftsResponse, type NodeTypeInfo } from "@v1/pipelines_pb";
import { ReactFlowProvider, useReactFlow, type XYPosition } from "@xyflow/react";
import { Download, Plus, Redo2, RotateCcw, Undo2, Workflow } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useDrafts } from "../admin/drafts";
import { useAction, useRole, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { useEditing, type Edit, type Editing } from "../pipelines/editing";
import { Standing } from "../pipelines/Standing";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { useNodeTypes } from "../settings/SettingsForm";
import { Button, IconButton } from "../ui/Button";
import { download } from "../ui/files";
import { today } from "../ui/format";
import { notify } from "../ui/notices";
import { Empty, Loaded } from "../ui/states";
import { Canvas, FIT } from "./Canvas";
import "./canvas.css";
import { ImportButton, LeftOver } from "./Importing";
import { Inspector } from "./Inspector";
import { withLook } from "./looks";
import { Legend, Palette, Switches } from "./Palette";

const { drawPipeline } = PipelineService.method;
// The gateway takes the nodes with this description out again at a reset, or for the next layout.
const PLACED = "Placed by a layout.";

/** A pipeline as a graph. Those who are no admin see the default one as it runs, and cannot change it. */
export default function Editor({ name = DEFAULT_PIPELINE }: { name?: string }) {
  const { isAdmin } = useRole();
  return (
    <Loaded query={useNodeTypes()}>
      {({ nodeTypes }) => (
        <ReactFlowProvider>
          {isAdmin ? <Drafts name={name} types={nodeTypes} /> : <Workbench name={DEFAULT_PIPELINE} types={nodeTypes} />}
        </ReactFlowProvider>
      )}
    </Loaded>
  );
}

interface Props {
  name: string;
  types: NodeTypeInfo[];
  tools?: Tool[];
  editing?: Editing;
}

function Drafts(props: Props) {
  return <Loaded query={useDrafts()}>{(all) => <Editable {...props} all={all} />}</Loaded>;
}

function Editable({ all, ...props }: Props & { all: GetDraftsResponse }) {
  const editing = useEditing(props.name, all, "canvas");
  if (!editing) return <Empty icon={Workflow} title="There is no such pipeline" />;
  return <Workbench {...props} tools={all.definitions?.tools} editing={editing} />;
}

function useUndoKeys(editing?: Editing) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isTyping = (event.target as Element).closest("input, textarea, dialog");
    if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    if (event.shiftKey) editing?.redo?.();
    else editing?.undo?.();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** Gives a function that fits the view once the next drawing has come. */
function useFitting(drawing: Drawing | undefined, isCurrent: boolean) {
  const flow = useReactFlow();
  const [asked, setAsked] = useState(0);
  const [fitted, setFitted] = useState(0);
  useEffect(() => {
    if (asked > fitted && isCurrent) void flow.fitView(FIT).then(() => setFitted(asked));
  }, [asked, fitted, isCurrent, drawing, flow]);
  return () => setAsked(asked + 1);
}

function hintFor(name: string, editing?: Editing) {
  if (!editing) return "Only an admin can change it.";
  return name === DEFAULT_PIPELINE
    ? "A change here takes effect at once, for everyone."
    : "A change here is a draft until it is applied.";
}

function Workbench({ name, types, tools = [], editing }: Props) {
  const query = useRpc(drawPipeline, { pipeline: editing?.pipeline }, { placeholderData: keepPreviousData });
  const drawing = query.data?.drawing;
  const looks = editing ? editing.pipeline.looks : query.data?.looks;
  const [selected, setSelected] = useState<string>();
  const [adding, setAdding] = useState(false);
  const fit = useFitting(drawing, !query.isPlaceholderData);
  useUndoKeys(editing);
  const exportFile = useAction(async () => {
    const { file } = await call(drawPipeline, { pipeline: editing?.pipeline });
    download(`pipeline-layout-${today()}.json`, new TextDecoder().decode(file));
    notify("The layout is exported.");
  });
  if (!drawing) return <Loaded query={query}>{() => null}</Loaded>;
  const node = drawing.nodes.find(({ id }) => id === selected);

  function showWhole() {
    setSelected(undefined);
    fit();
  }
  async function reset() {
    if (!(await editing?.edit({ case: "reset", value: true }))) return;
    showWhole();
    notify("The layout is reset.");
  }
  async function add(type: string, position?: XYPosition) {
    const removed = drawing!.removed.find(({ kind }) => kind === type);
    if (!removed && !types.some((each) => each.type?.name === type)) return;
    const edit: Edit = removed
      ? { case: "switchOn", value: type }
      : { case: "add", value: { type, description: PLACED } };
    const edited = await editing?.edit(edit, ({ pipeline, added }) =>
      position ? withLook(pipeline!, removed?.id ?? added, position) : pipeline!,
    );
    setSelected(removed?.id ?? edited?.added);
    setAdding(false);
    if (!position) fit();
  }

  return (
    <div className="editor">
      <div className="editor-tools row wrap">
        {editing && (
          <>
            <Switches drawing={drawing} editing={editing} />
            <Button className="compact add-node" icon={Plus} aria-expanded={adding} onClick={() => setAdding(!adding)}>
              Add a node
            </Button>
            <IconButton icon={Undo2} label="Undo" disabled={!editing.undo} onClick={editing.undo} />
            <IconButton icon={Redo2} label="Redo" disabled={!editing.redo} onClick={editing.redo} />
            <span className="grow" />
            <Button tone="quiet" className="compact" icon={RotateCcw} onClick={() => void reset()}>
              Reset
            </Button>
            <ImportButton editing={editing} onImported={showWhole} />
          </>
        )}
        <Button tone="quiet" className="compact" icon={Download} onClick={() => exportFile.mutate()}>
          Export
        </Button>
      </div>
      <div className={`editor-body ${adding ? "adding" : ""}`}>
        {editing && <Palette drawing={drawing} types={types} onAdd={(type) => void add(type)} />}
        <div className="canvas">
          <Canvas
            drawing={drawing}
            looks={looks}
            types={types}
            selected={selected}
            onSelect={setSelected}
            editing={editing}
            onDrop={(type, position) => void add(type, position)}
          />
          <Legend />
          {!drawing.nodes.length && (
            <p className="canvas-empty muted">The layout has no nodes. Add some, or reset it.</p>
          )}
        </div>
        {node && (
          <Inspector
            key={node.id}
            node={node}
            looks={looks}
            types={types}
            tools={tools}
            editing={editing}
            onClose={() => setSelected(undefined)}
          />
        )}
      </div>
      {editing && name === DEFAULT_PIPELINE && <LeftOver editing={editing} />}
      <Standing name={name} hint={hintFor(name, editing)} problem={drawing.problem} warnings={drawing.warnings} />
    </div>
  );
}
