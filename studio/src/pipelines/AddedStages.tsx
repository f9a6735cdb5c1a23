import type { Pipeline } from "@v1/definitions_pb";
import { Stage } from "@v1/node_pb";
import { ADDED_STAGES, titleOf } from "../settings/names";
import { CostBadge } from "../ui/Badge";
import { Switch } from "../ui/fields";
import { infoOf, type Catalogue } from "./StageList";

interface Props {
  pipeline: Pipeline;
  stages: readonly Stage[];
  catalogue: Catalogue;
  onChange: (pipeline: Pipeline) => void;
}

/** The stages that the gateway adds to every pipeline that retrieves. They can be switched, but not moved. */
export function AddedStages({ pipeline, stages, catalogue, onChange }: Props) {
  const types = pipeline.nodes.filter((node) => node.enabled !== false).map((node) => infoOf(node, catalogue)?.type);
  // Profiles would go round a tool that keeps passages out of answers, so the gateway leaves them off beside one.
  const withholds = types.some(
    (type) => type?.stage === Stage.CHUNK && (!!type.codeDigest || type.name === "rerank.expression"),
  );
  const added = Object.entries(ADDED_STAGES).flatMap(([id, name]) => {
    const type = catalogue.types.find((each) => each.type?.name === name)?.type;
    return type && stages.includes(type.stage) ? [{ id, type }] : [];
  });
  if (!added.length || !types.some((type) => type?.stage === Stage.RETRIEVAL)) return null;
  return (
    <ul className="stack tight" aria-label="Stages of every pipeline">
      {added.map(({ id, type }) => {
        const on = pipeline.stages[id] ?? !(id === "lookup" && withholds);
        return (
          <li key={id} className={`card node-card ${on ? "" : "off"}`} aria-label={titleOf(type.name)}>
            <div className="row">
              <div className="added-stage grow">
                <span className="row wrap">
                  <strong>{titleOf(type.name)}</strong>
                  <CostBadge />
                </span>
                <span className="muted small">{type.description}</span>
              </div>
              <Switch
                hideLabel
                label={titleOf(type.name)}
                checked={on}
                onChange={(checked) => onChange({ ...pipeline, stages: { ...pipeline.stages, [id]: checked } })}
              />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
