import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { Composer } from "../runs/Composer";
import { IconButton } from "../ui/Button";
import { AttachedFiles, FilePicker, withAdded } from "../ui/files";
import { Pickers } from "./Pickers";

interface Props {
  /** Says what the question is about, while no file is attached. */
  chip: ReactNode;
  files: File[];
  onFiles: (files: File[]) => void;
  onSend: (question: string) => void;
  onStop?: () => void;
}

export function ChatComposer({ chip, files, onFiles, ...composer }: Props) {
  const attached = files.length > 0 && (
    <div className="row wrap">
      <AttachedFiles files={files} onChange={onFiles} />
    </div>
  );
  return (
    <Composer
      {...composer}
      placeholder="Ask about your documents"
      implied={files.length ? "Scan this contract." : ""}
      above={attached || chip}
    >
      <FilePicker multiple onFiles={(added) => onFiles(withAdded(files, added))}>
        {(open) => <IconButton icon={Paperclip} label="Attach files" onClick={open} />}
      </FilePicker>
      <Pickers />
    </Composer>
  );
}
