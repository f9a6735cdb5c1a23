import type { LayoutState } from "@v1/pipelines_pb";
import { useState } from "react";
import { ApplyDialog } from "../admin/ApplyDialog";
import { useAction, useRole } from "../api/queries";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { notify } from "../ui/notices";
import { endLayout, publish, useEdits } from "./store";

/** Says whether the canvas is what runs. */
export function LayoutStatus({ state, inForce }: { state: LayoutState; inForce: boolean }) {
  const { isAdmin } = useRole();
  const { pending, refusal } = useEdits();
  const [applying, setApplying] = useState(false);
  const end = useAction(() => endLayout().then(() => notify("The active revision runs as it is again.")));
  const adrift = !pending && !inForce;
  const notes = adrift ? [refusal ?? "It has been ended or replaced elsewhere."] : state.warnings;
  return (
    <div className="layout-status">
      <div className="row">
        <p className="row grow" role="status">
          {pending ? (
            <Badge>Saving…</Badge>
          ) : adrift ? (
            <Badge tone="danger">Not in force</Badge>
          ) : state.live ? (
            <>
              <Badge tone="warning">Live layout</Badge>
              <span className="clip muted small">In force for everyone</span>
            </>
          ) : (
            <>
              <Badge tone="good">Applied</Badge>
              <span className="clip muted small">
                {isAdmin ? "A change here takes effect at once, for everyone." : "Only an admin can change it."}
              </span>
            </>
          )}
        </p>
        {isAdmin && adrift && (
          <Button className="compact" onClick={publish}>
            Post again
          </Button>
        )}
        {isAdmin && (state.live || adrift) && (
          <Button className="compact" disabled={pending} busy={end.isPending} onClick={() => end.mutate()}>
            End layout
          </Button>
        )}
        {isAdmin && state.live && (
          <Button className="compact" tone="primary" disabled={pending || adrift} onClick={() => setApplying(true)}>
            Apply…
          </Button>
        )}
      </div>
      {notes.map((note) => (
        <p key={note} className={adrift ? "field-error" : "help"}>
          {note}
        </p>
      ))}
      {applying && <ApplyDialog onClose={() => setApplying(false)} />}
    </div>
  );
}
