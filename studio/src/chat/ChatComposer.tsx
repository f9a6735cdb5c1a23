import { Paperclip, X } from "lucide-react";
import { Composer } from "../runs/Composer";
import { Button, IconButton } from "../ui/Button";
import { FilePicker } from "../ui/files";
import { Pickers } from "./Pickers";

interface Props {
  files: File[];
  onAttach: (files: File[]) => void;
  onDetach: (file: File) => void;
  onSend: (question: string) => void;
  onStop?: () => void;
}

export function ChatComposer({ files, onAttach, onDetach, ...composer }: Props) {
  const attached = files.length > 0 && (
    <div className="row wrap">
      {files.map((file) => (
        <Button
          key={file.name}
          className="compact attachment"
          aria-label={`Remove ${file.name}`}
          icon={Paperclip}
          onClick={() => onDetach(file)}
        >
          <span className="clip">{file.name}</span>
          <X />
        </Button>
      ))}
    </div>
  );
  return (
    <Composer
      {...composer}
      placeholder="Ask about your documents"
      implied={files.length ? "Scan this contract." : ""}
      above={attached}
    >
      <FilePicker multiple onFiles={onAttach}>
        {(open) => <IconButton icon={Paperclip} label="Attach files" onClick={open} />}
      </FilePicker>
      <Pickers />
    </Composer>
  );
}
