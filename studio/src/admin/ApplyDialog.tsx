import { PipelineService, type ApplyResponse } from "@v1/pipelines_pb";
import { useState } from "react";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { useCopies } from "../pipelines/copies";
import { forgetLayout } from "../pipelines/liveLayout";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { count } from "../ui/format";
import { notify } from "../ui/notices";
import { Callout } from "../ui/states";
import { Diff, useDiff } from "./Diff";
import { isWaiting, useDrafts } from "./drafts";

const { apply, diffRevisions, getLayout } = PipelineService.method;

export function announce({ revision, changed, warnings }: Pick<ApplyResponse, "revision" | "changed" | "warnings">) {
  const outcome = changed.length
    ? `Revision ${revision?.number} is active.`
    : "Nothing differed, so no revision was made.";
  notify([outcome, ...warnings].join(" "), warnings.length ? "danger" : "good");
}

export function ApplyDialog({ onClose }: { onClose: () => void }) {
  const [note, setNote] = useState("");
  const diff = useDiff();
  const copies = Object.values(useCopies((all) => all.copies)).filter((copy) => !!copy);
  const unsaved = copies.filter(({ live }) => !live).map(({ pipeline }) => pipeline.name);
  // What is in force is then not what the canvas shows.
  const notInForce = copies.find(({ live }) => live);
  async function act() {
    // Apply takes every admin's drafts, so it must be what was shown.
    if ((await call(diffRevisions, {})).diff !== diff.data?.diff) {
      await diff.refetch();
      throw new Error("The drafts have changed meanwhile. Read the differences again, and then apply them.");
    }
    announce(await call(apply, { note }));
    await forgetLayout();
  }
  return (
    <FormDialog
      wide
      title="Apply the changes"
      submit="Apply"
      disabled={!diff.data || !diff.isFetchedAfterMount || !!notInForce}
      act={act}
      onClose={onClose}
    >
      <TextField
        label="Note"
        placeholder="Why this changes"
        help="The drafts and the live layout become a new revision, for everyone."
        value={note}
        onChange={setNote}
      />
      {notInForce?.refusal && (
        <Callout tone="danger">Correct or discard the last change on the canvas first. {notInForce.refusal}</Callout>
      )}
      {unsaved.length > 0 && (
        <Callout tone="warning">
          The unsaved changes to {unsaved.join(" and ")} are not part of this. Save the draft first.
        </Callout>
      )}
      <Diff query={diff} />
    </FormDialog>
  );
}

export function ApplyButton() {
  const [open, setOpen] = useState(false);
  const live = useRpc(getLayout, {}).data?.state?.live;
  const waiting = (useDrafts().data?.drafts.filter(isWaiting).length ?? 0) + Number(!!live);
  return (
    <>
      <Button tone={waiting ? "primary" : undefined} disabled={!waiting} onClick={() => setOpen(true)}>
        {waiting ? `Apply ${count(waiting, "change")}…` : "Nothing to apply"}
      </Button>
      {open && <ApplyDialog onClose={() => setOpen(false)} />}
    </>
  );
}
