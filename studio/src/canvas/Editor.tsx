import "@xyflow/react/dist/style.css";
import { PipelineService, type LayoutState, type NodeTypeInfo } from "@v1/pipelines_pb";
import { ReactFlowProvider, useReactFlow, type XYPosition } from "@xyflow/react";
import { Download, Plus, Redo2, RotateCcw, Undo2, Upload } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useAction, useRole, useRpc } from "../api/queries";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { useNodeTypes } from "../settings/SettingsForm";
import { Button, IconButton } from "../ui/Button";
import { download, FilePicker } from "../ui/files";
import { today } from "../ui/format";
import { notify } from "../ui/notices";
import { Loaded } from "../ui/states";
import { Canvas, FIT } from "./Canvas";
import "./canvas.css";
import { Inspector } from "./Inspector";
import { DEFAULT_LAYOUT, readLayout, same, usualNode, type Layout } from "./layout";
import { LayoutStatus } from "./LayoutStatus";
import { Legend, Palette, Switches } from "./Palette";
import { edit, post, redo, undo, useEdits } from "./store";
import { addTool, layoutOf } from "./tools";
import { changeNode, switchNode } from "./wiring";

const { getLayout, getRevision } = PipelineService.method;

/** The default pipeline as a graph. */
export default function Editor() {
  const { isAdmin } = useRole();
  const [layout, types] = [useRpc(getLayout, {}), useNodeTypes()];
  const revision = useRpc(getRevision, {}, { enabled: isAdmin });
  const parts = [layout, types, ...(isAdmin ? [revision] : [])];
  const waitingFor = parts.find((query) => !query.data);
  const running = useMemo(() => {
    const state = layout.data?.state;
    if (state?.live) return readLayout(new TextDecoder().decode(state.file));
    const pipeline = revision.data?.revision?.definitions?.pipelines.find(({ name }) => name === DEFAULT_PIPELINE);
    return state?.config ? layoutOf(state.config, pipeline, types.data?.nodeTypes ?? []) : DEFAULT_LAYOUT;
  }, [layout.data, revision.data, types.data]);
  return (
    <Loaded<unknown> query={waitingFor ?? layout}>
      {() => (
        <ReactFlowProvider>
          <Workbench state={layout.data!.state!} running={running} types={types.data!.nodeTypes} />
        </ReactFlowProvider>
      )}
    </Loaded>
  );
}

function undoOrRedo(event: KeyboardEvent) {
  const isTyping = (event.target as Element).closest("input, textarea, dialog");
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  (event.shiftKey ? redo : undo)();
}

function Workbench({ state, running, types }: { state: LayoutState; running: Layout; types: NodeTypeInfo[] }) {
  const { isAdmin } = useRole();
  const { layout: own, past, future } = useEdits();
  const layout = own ?? running;
  const [selected, setSelected] = useState<string>();
  const [adding, setAdding] = useState(false);
  const flow = useReactFlow();
  const node = layout.nodes.find(({ id }) => id === selected);
  const change = (next: Layout) => edit(layout, next);
  useEffect(() => {
    addEventListener("keydown", undoOrRedo);
    return () => removeEventListener("keydown", undoOrRedo);
  }, []);
  const fit = () => void flow.fitView(FIT);

  function replace(next: Layout, notice: string) {
    change(next);
    setSelected(undefined);
    fit();
    notify(notice);
  }
  function add(name: string, position?: XYPosition) {
    const type = types.find((each) => each.type?.name === name)?.type;
    if (!type && !usualNode(name)) return;
    const next = type ? addTool(layout, type) : switchNode(layout, name, true);
    const { id } = next.nodes.at(-1)!;
    change(position ? changeNode(next, id, { position }) : next);
    setSelected(id);
    setAdding(false);
    if (!position) fit();
  }
  const importFile = useAction(async (file: File) => {
    try {
      const read = readLayout(await file.text());
      // The gateway knows its limits and the tools' settings. What it refuses leaves the canvas as it is.
      await post(read);
      replace(read, `${file.name} is imported.`);
    } catch (error) {
      throw new Error(`${file.name} was not imported. ${(error as Error).message}`, { cause: error });
    }
  });
  function exportFile() {
    download(`pipeline-layout-${today()}.json`, JSON.stringify(layout, null, 2));
    notify("The layout is exported.");
  }

  return (
    <div className="editor">
      <div className="editor-tools row wrap">
        {isAdmin && (
          <>
            <Switches layout={layout} onChange={change} />
            <Button className="compact add-node" icon={Plus} aria-expanded={adding} onClick={() => setAdding(!adding)}>
              Add a node
            </Button>
            <IconButton icon={Undo2} label="Undo" disabled={!past.length} onClick={undo} />
            <IconButton icon={Redo2} label="Redo" disabled={!future.length} onClick={redo} />
            <span className="grow" />
            <Button
              tone="quiet"
              className="compact"
              icon={RotateCcw}
              onClick={() => replace(DEFAULT_LAYOUT, "The layout is reset.")}
            >
              Reset
            </Button>
            <FilePicker onFiles={([file]) => file && importFile.mutate(file)}>
              {(open) => (
                <Button tone="quiet" className="compact" icon={Upload} onClick={open}>
                  Import
                </Button>
              )}
            </FilePicker>
          </>
        )}
        <Button tone="quiet" className="compact" icon={Download} onClick={exportFile}>
          Export
        </Button>
      </div>
      <div className={`editor-body ${adding ? "adding" : ""}`}>
        {isAdmin && <Palette layout={layout} types={types} onAdd={add} />}
        <div className="canvas">
          <Canvas
            layout={layout}
            types={types}
            selected={selected}
            onSelect={setSelected}
            onChange={isAdmin ? change : undefined}
            onDrop={add}
          />
          <Legend />
          {!layout.nodes.length && (
            <p className="canvas-empty muted">The layout has no nodes. Add some, or reset it.</p>
          )}
        </div>
        {node && (
          <Inspector
            key={node.id}
            node={node}
            types={types}
            config={state.config}
            onClose={() => setSelected(undefined)}
            onChange={isAdmin ? (data) => change(changeNode(layout, node.id, { data })) : undefined}
          />
        )}
      </div>
      <LayoutStatus state={state} inForce={!own || (state.live && same(own, running))} />
    </div>
  );
}
