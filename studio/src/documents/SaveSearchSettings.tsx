import type { JsonValue } from "@bufbuild/protobuf";
import { PipelineService } from "@v1/pipelines_pb";
import { announce } from "../admin/ApplyDialog";
import { call } from "../api/transport";
import type { Options } from "../runs/turn";
import { withValue } from "../settings/values";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";

const { apply, getRevision } = PipelineService.method;

/** Makes a revision in which the shared tool "search" has the search bar's options. Nobody's draft is part of it. */
export function SaveSearchSettings({ options, onSaved }: { options: Options; onSaved: () => void }) {
  const all: [string, JsonValue | undefined][] = [
    ["top_k", options.topK],
    ["dense.threshold", options.denseThreshold],
    ["rerank.threshold", options.rerankThreshold],
    ["filter", options.filter || undefined],
  ];
  const given = all.filter(([, value]) => value !== undefined);
  async function save() {
    const { revision } = await call(getRevision, {});
    const tool = revision!.definitions!.tools.find(({ name }) => name === "search")!;
    let settings = tool.settings ?? {};
    for (const [name, value] of given) settings = withValue(settings, name, value);
    announce(
      await call(apply, { note: "Saved from the search bar.", definitions: { tools: [{ ...tool, settings }] } }),
    );
    onSaved();
  }
  return (
    <Confirm
      title="Save as the global search settings?"
      submit="Save for everyone"
      act={save}
      trigger={(open) => (
        <Button className="compact" disabled={!given.length} onClick={open}>
          Save as the global settings…
        </Button>
      )}
    >
      The search bar, and every pipeline that follows the shared tool “search”, will have{" "}
      {given.map(([name, value]) => `${name} ${JSON.stringify(value)}`).join(", ")}.
    </Confirm>
  );
}
