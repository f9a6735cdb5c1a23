import { PipelineService, type GetDraftsResponse, type ListNodeTypesResponse } from "@v1/pipelines_pb";
import { Plus, Workflow } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { ApplyButton } from "../admin/ApplyDialog";
import { DeleteDefinition, useDrafts } from "../admin/drafts";
import { useRpc } from "../api/queries";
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
import { Empty, Loaded, Loading } from "../ui/states";
import { Segments } from "../ui/Tabs";
import { discard } from "./copies";
import { useEditing } from "./editing";
import { NewPipeline } from "./NewPipeline";
import "./pipelines.css";
import { StageView } from "./StageView";
import { Standing, StandingBadge } from "./Standing";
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
  const asGraph = form === "graph";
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
              onChange={(next) => navigate("pipelines", next, asGraph ? "graph" : "stages")}
            />
            <Facts name={name} />
            <Segments
              label="Show as"
              tabs={FORMS}
              value={asGraph ? "graph" : "stages"}
              onChange={(next) => navigate("pipelines", name, next)}
            />
          </div>
          {asGraph ? (
            <Suspense fallback={<Loading />}>
              <Editor key={name} name={name} />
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
  return (
    <div className="row nowrap facts">
      {info && <span className="muted small">{count(info.stageCount, "stage")}</span>}
      {info && <Badge tone={info.extraLlmCalls ? "llm" : "neutral"}>{extraCalls(info)}</Badge>}
      <StandingBadge name={name} />
    </div>
  );
}

function Draft({ name, all, declared }: { name: string; all: GetDraftsResponse; declared: ListNodeTypesResponse }) {
  const editing = useEditing(name, all, "stages");
  if (!editing)
    return (
      <Empty icon={Workflow} title="There is no such pipeline">
        Choose another, or make a new one.
      </Empty>
    );
  return (
    <>
      <StageView editing={editing} definitions={all.definitions!} declared={declared}>
        <div>
          <DeleteDefinition
            kind="pipeline"
            name={name}
            trigger={(open) => <Button onClick={open}>Delete this pipeline</Button>}
            onDeleted={() => {
              void discard(name);
              navigate("pipelines");
            }}
          />
        </div>
      </StageView>
      <Standing name={name} hint="A change here is a draft until it is applied." />
    </>
  );
}
