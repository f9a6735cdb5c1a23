import type { Pipeline } from "@v1/definitions_pb";
import { Upload } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/queries";
import type { Editing } from "../pipelines/editing";
import { forgetStored, useLeftOver } from "../pipelines/liveLayout";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { FilePicker } from "../ui/files";
import { notify } from "../ui/notices";

interface Imported {
  name: string;
  pipeline: Pipeline;
  dropped: string[];
}

/** Asks first when a part of the file would be dropped. What the gateway refuses leaves the canvas as it is. */
export function ImportButton({ editing, onImported }: { editing: Editing; onImported: () => void }) {
  const [inDoubt, setInDoubt] = useState<Imported>();
  function take({ name, pipeline }: Imported) {
    editing.change(pipeline);
    onImported();
    notify(`${name} is imported.`);
  }
  const read = useAction(async (file: File) => {
    try {
      const value = new Uint8Array(await file.arrayBuffer());
      const { pipeline, dropped } = await editing.preview({ case: "importLayout", value });
      const imported = { name: file.name, pipeline: pipeline!, dropped };
      if (dropped.length) setInDoubt(imported);
      else take(imported);
    } catch (error) {
      throw new Error(`${file.name} was not imported. ${(error as Error).message}`, { cause: error });
    }
  });
  return (
    <>
      <FilePicker onFiles={([file]) => file && read.mutate(file)}>
        {(open) => (
          <Button tone="quiet" className="compact" icon={Upload} onClick={open}>
            Import
          </Button>
        )}
      </FilePicker>
      {inDoubt && (
        <FormDialog
          danger
          title={`Import what is left of ${inDoubt.name}?`}
          submit="Import the rest"
          act={() => Promise.resolve(take(inDoubt))}
          onClose={() => setInDoubt(undefined)}
        >
          <p>These parts of the file would be dropped. A stage with a switch is off unless the file has its node.</p>
          <ul className="stack tight">
            {inDoubt.dropped.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </FormDialog>
      )}
    </>
  );
}

/** A layout that this browser stored comes back only when the admin asks for it. */
export function LeftOver({ editing }: { editing: Editing }) {
  const { file } = useLeftOver();
  if (!file) return null;
  const bringBack = () => void editing.edit({ case: "importLayout", value: new TextEncoder().encode(file) });
  return (
    <div className="layout-status row">
      <p className="muted small grow">The last layout of this browser has been ended, applied or replaced.</p>
      <Button className="compact" onClick={bringBack}>
        Bring it back
      </Button>
      <Button className="compact" onClick={forgetStored}>
        Forget it
      </Button>
    </div>
  );
}
