import type { Pipeline } from "@v1/definitions_pb";
import { PipelineService, type GetDraftsResponse, type ListNodeTypesResponse } from "@v1/pipelines_pb";
import { Plus, Workflow } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { ApplyButton } from "../admin/ApplyDialog";
import { DeleteDefinition, DraftBadge, useDrafts } from "../admin/drafts";
import { useAction, useRpc } from "../api/queries";
import { extraCalls } from "../chat/Pickers";
import { SearchBar } from "../documents/SearchBar";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { useNodeTypes } from "../settings/SettingsForm";
import { navigate, useRoute } from "../shell/route";
import { SourcePanel, type Quote } from "../source/Source";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Select } from "../ui/fields";
import { count } from "../ui/format";
import { PageHeader } from "../ui/layout";
import { notify } from "../ui/notices";
import { Callout, Empty, Loaded, Loading, Problem, Warnings } from "../ui/states";
import { Segments } from "../ui/Tabs";
import { NewPipeline } from "./NewPipeline";
import "./pipelines.css";
import { StageView } from "./StageView";
import { put, saveDraft, useBench } from "./store";
import { TestConversation } from "./TestConversation";

const Editor = lazy(() => import("../canvas/Editor"));
const FORMS = [
  ["stages", "Stages"],
  ["graph", "Graph"],
] as const;

export default function PipelinesView() {
  const [, name = DEFAULT_PIPELINE, form] = useRoute();
  const [drafts, declared] = [useDrafts(), useNodeTypes()];
  const [creating, setCreating] = useState(false);
  const [quote, setQuote] = useState<Quote>();
  const pipelines = drafts.data?.definitions?.pipelines ?? [];
  const answers = usePending()?.pipelines.find((each) => each.name === name)?.answers ?? true;
  const asGraph = form === "graph" && name === DEFAULT_PIPELINE;
  return (
    <div className="page pipelines">
      <PageHeader title="Pipelines">
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New pipeline
        </Button>
        <ApplyButton />
      </PageHeader>
      {!asGraph && <SearchBar onOpen={setQuote} />}
      <div className="split">
        <div className="page">
          <div className="panel-header pipeline-bar">
            <Select
              label="Pipeline"
              choices={[...new Set([...pipelines.map((each) => each.name), name])]}
              value={name}
              onChange={(next) => navigate("pipelines", next)}
            />
            <Facts name={name} />
            {name === DEFAULT_PIPELINE && (
              <Segments
                label="Show as"
                tabs={FORMS}
                value={asGraph ? "graph" : "stages"}
                onChange={(next) => navigate("pipelines", name, next)}
              />
            )}
          </div>
          {asGraph ? (
            <Suspense fallback={<Loading />}>
              <Editor />
            </Suspense>
          ) : (
            <Loaded query={drafts}>
              {(all) => (
                <Loaded query={declared}>
                  {(types) => <Draft key={name} name={name} all={all} declared={types} />}
                </Loaded>
              )}
            </Loaded>
          )}
        </div>
        {answers && <TestConversation name={name} onOpen={setQuote} />}
      </div>
      {creating && <NewPipeline pipelines={pipelines} onClose={() => setCreating(false)} />}
      <SourcePanel over quote={quote} onClose={() => setQuote(undefined)} />
    </div>
  );
}

const usePending = () => useRpc(PipelineService.method.listPipelines, { drafts: true }).data;

function Facts({ name }: { name: string }) {
  const info = usePending()?.pipelines.find((each) => each.name === name);
  const draft = useDrafts().data?.drafts.find((each) => each.kind === "pipeline" && each.name === name);
  return (
    <div className="row nowrap facts">
      {info && <span className="muted small">{count(info.stageCount, "stage")}</span>}
      {info && <Badge tone={info.extraLlmCalls ? "llm" : "neutral"}>{extraCalls(info)}</Badge>}
      <DraftBadge draft={draft} />
    </div>
  );
}

function Draft({ name, all, declared }: { name: string; all: GetDraftsResponse; declared: ListNodeTypesResponse }) {
  const unsaved = useBench((bench) => bench.unsaved[name]);
  const warnings = useBench((bench) => bench.warnings[name]);
  const overlaid = usePending()?.liveLayout && name === DEFAULT_PIPELINE;
  const save = useAction(() => saveDraft(name).then(() => notify("The draft is saved.")), { showsError: true });
  const pipeline = unsaved ?? all.definitions?.pipelines.find((each) => each.name === name);
  if (!pipeline)
    return (
      <Empty icon={Workflow} title="There is no such pipeline">
        Choose another, or make a new one.
      </Empty>
    );
  const change = (changed?: Pipeline) => {
    put("unsaved", name, changed);
    save.reset();
  };
  return (
    <>
      <StageView pipeline={pipeline} definitions={all.definitions!} declared={declared} onChange={change}>
        <div>
          <DeleteDefinition
            kind="pipeline"
            name={name}
            trigger={(open) => <Button onClick={open}>Delete this pipeline</Button>}
            onDeleted={() => {
              change(undefined);
              navigate("pipelines");
            }}
          />
        </div>
      </StageView>
      <div className="draft-bar stack tight">
        {overlaid && (
          <Callout tone="warning">
            A live layout lies over this pipeline, and its settings win. The graph shows it.
          </Callout>
        )}
        <Warnings warnings={warnings} />
        <Problem error={save.error} />
        {unsaved && (
          <div className="row">
            <span className="muted grow">Unsaved changes</span>
            <Button onClick={() => change(undefined)}>Discard</Button>
            <Button tone="primary" busy={save.isPending} onClick={() => save.mutate()}>
              Save draft
            </Button>
          </div>
        )}
      </div>
    </>
  );
}
