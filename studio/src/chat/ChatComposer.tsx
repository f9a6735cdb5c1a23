import { Paperclip } from "lucide-react";
import { Composer } from "../runs/Composer";
import { IconButton } from "../ui/Button";
import { AttachedFiles, FilePicker, withAdded } from "../ui/files";
import { Pickers } from "./Pickers";

interface Props {
  files: File[];
  onFiles: (files: File[]) => void;
  onSend: (question: string) => void;
  onStop?: () => void;
}

export function ChatComposer({ files, onFiles, ...composer }: Props) {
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
      above={attached}
    >
      <FilePicker multiple onFiles={(added) => onFiles(withAdded(files, added))}>
        {(open) => <IconButton icon={Paperclip} label="Attach files" onClick={open} />}
      </FilePicker>
      <Pickers />
    </Composer>
  );
}
