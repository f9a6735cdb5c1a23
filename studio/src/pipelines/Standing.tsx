/** Says whether the pipeline on the screen is the one that runs, and offers the next step. */
import { PipelineService } from "@v1/pipelines_pb";
import { useState } from "react";
import { ApplyDialog } from "../admin/ApplyDialog";
import { useAction, useRole, useRpc } from "../api/queries";
import { DEFAULT_PIPELINE } from "../runs/turn";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { notify } from "../ui/notices";
import { Problem } from "../ui/states";
import { discard, saveDraft, useCopies } from "./copies";
import { useHasDraft } from "./editing";
import { endLayout } from "./liveLayout";
import "./pipelines.css";

const STANDINGS = {
  posting: ["Saving…", "neutral"],
  refused: ["Not in force", "danger"],
  unsaved: ["Unsaved changes", "warning"],
  draft: ["Draft", "warning"],
  live: ["Live layout", "warning"],
  applied: ["Applied", "good"],
} satisfies Record<string, [string, Tone]>;

function useStanding(name: string) {
  const { isAdmin } = useRole();
  const copy = useCopies(({ copies }) => copies[name]);
  const drafts = useRpc(PipelineService.method.getDrafts, {}, { enabled: isAdmin }).data;
  const hasDraft = useHasDraft(name, drafts) && isAdmin;
  const state = useRpc(PipelineService.method.getLayout, {}).data?.state;
  const layout = name === DEFAULT_PIPELINE && state?.live ? state : undefined;
  let standing: keyof typeof STANDINGS = layout ? "live" : "applied";
  if (copy?.live) standing = copy.refusal ? "refused" : "posting";
  else if (copy) standing = "unsaved";
  else if (hasDraft) standing = "draft";
  return { standing, copy, layout };
}

export function StandingBadge({ name }: { name: string }) {
  const [label, tone] = STANDINGS[useStanding(name).standing];
  return <Badge tone={tone}>{label}</Badge>;
}

interface Props {
  name: string;
  /** What holds while nothing is changed. */
  hint?: string;
  problem?: string;
  warnings?: string[];
}

export function Standing({ name, hint, problem, warnings = [] }: Props) {
  const { isAdmin } = useRole();
  const { standing, copy, layout } = useStanding(name);
  const savedWith = useCopies((all) => all.warnings[name]) ?? [];
  const [applying, setApplying] = useState(false);
  const end = useAction(() => endLayout().then(() => notify("The active revision runs as it is again.")));
  const save = useAction<typeof copy>(() => saveDraft(name).then(() => notify("The draft is saved.")), {
    showsError: true,
  });
  const changes = layout?.changes.join(", ") || "no change";
  const meanwhile = layout ? ` Meanwhile a live layout is in force: ${changes}.` : "";
  const lines = {
    posting: "",
    refused: "",
    unsaved: `Nothing runs differently until they are saved and applied.${meanwhile}`,
    draft: `It runs once it is applied.${meanwhile}`,
    live: `In force for everyone: ${changes}.`,
    applied: hint,
  };
  // The refusal of a save goes with the copy that it was about.
  const saveError = copy && save.variables === copy ? save.error : null;
  const fault = copy?.refusal ?? problem;
  return (
    <div className="layout-status">
      <div className="row">
        <p className="row grow" role="status">
          <StandingBadge name={name} />
          <span className="clip muted small" title={lines[standing]}>
            {lines[standing]}
          </span>
        </p>
        {(standing === "unsaved" || standing === "refused") && (
          <Button className="compact" onClick={() => void discard(name)}>
            Discard
          </Button>
        )}
        {standing === "unsaved" && (
          <Button className="compact" tone="primary" busy={save.isPending} onClick={() => save.mutate(copy)}>
            Save draft
          </Button>
        )}
        {isAdmin && layout && !copy && (
          <Button className="compact" busy={end.isPending} onClick={() => end.mutate()}>
            End layout
          </Button>
        )}
        {isAdmin && (standing === "live" || standing === "draft") && (
          <Button className="compact" tone="primary" onClick={() => setApplying(true)}>
            Apply…
          </Button>
        )}
      </div>
      <Problem error={saveError} />
      {fault && !saveError && <p className="field-error">{fault}</p>}
      {[...new Set([...warnings, ...(standing === "draft" ? savedWith : [])])].map((warning) => (
        <p key={warning} className="help">
          {warning}
        </p>
      ))}
      {applying && <ApplyDialog onClose={() => setApplying(false)} />}
    </div>
  );
}
