import { create } from "@bufbuild/protobuf";
import { PipelineSchema, type Pipeline } from "@v1/definitions_pb";
import { PipelineService } from "@v1/pipelines_pb";
import { useState } from "react";
import { refuseTaken } from "../admin/drafts";
import { refresh } from "../api/queries";
import { call } from "../api/transport";
import { RETRIEVE } from "../settings/SettingsForm";
import { navigate } from "../shell/route";
import { FormDialog } from "../ui/Dialog";
import { SelectField, TextField, type Choice } from "../ui/fields";

const SIMPLE = create(PipelineSchema, {
  nodes: [
    { id: "retrieve", type: RETRIEVE },
    { id: "order", type: "rerank.order_by_score" },
    { id: "answer", type: "answer.compose" },
  ],
});

export function NewPipeline({ pipelines, onClose }: { pipelines: Pipeline[]; onClose: () => void }) {
  const [name, setName] = useState("");
  const [purpose, setPurpose] = useState("");
  const [from, setFrom] = useState("");
  async function save() {
    refuseTaken("pipeline", name.trim(), pipelines);
    const pipeline = {
      ...(pipelines.find((each) => each.name === from) ?? SIMPLE),
      name: name.trim(),
      purpose,
      etag: "",
    };
    await call(PipelineService.method.saveDrafts, { definitions: { pipelines: [pipeline] } });
    await refresh();
    navigate("pipelines", pipeline.name);
  }
  const copies = pipelines.map((each): Choice => [each.name, `A copy of ${each.name}`]);
  return (
    <FormDialog title="New pipeline" submit="Create" act={save} onClose={onClose}>
      <TextField label="Name" required value={name} onChange={setName} />
      <TextField label="Purpose" placeholder="Optional" value={purpose} onChange={setPurpose} />
      <SelectField
        label="Start from"
        choices={[["", "Retrieve, order by score, answer"], ...copies]}
        value={from}
        onChange={setFrom}
      />
    </FormDialog>
  );
}
