import { Pencil } from "lucide-react";
import { useState } from "react";
import { DefinitionDialog } from "../admin/DefinitionList";
import { ToolForm } from "../admin/definitions";
import { useDrafts } from "../admin/drafts";
import { Button } from "../ui/Button";

/** Opens the shared tool that a node follows. */
export function SharedTool({ name }: { name: string }) {
  const [open, setOpen] = useState(false);
  const tool = useDrafts().data?.definitions?.tools.find((each) => each.name === name);
  if (!tool) return null;
  return (
    <div className="row wrap">
      <p className="muted small grow">What is not set here comes from the shared tool “{name}”.</p>
      <Button className="compact" icon={Pencil} onClick={() => setOpen(true)}>
        Open the shared tool
      </Button>
      {open && <DefinitionDialog kind="tool" start={tool} Form={ToolForm} onClose={() => setOpen(false)} />}
    </div>
  );
}
