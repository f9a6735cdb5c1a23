import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { Composer } from "../runs/Composer";
import { IconButton } from "../ui/Button";
import { AttachedFiles, FilePicker, withAdded } from "../ui/files";
import { Problem } from "../ui/states";
import { Pickers } from "./Pickers";
import { changeUnsent, useUnsent } from "./unsent";

interface Props {
  /** Says what the question is about, while no file is attached. */
  chip: ReactNode;
  conversation: string;
  onSend: (question: string) => void;
  onStop?: () => void;
}

export function ChatComposer({ chip, conversation, ...composer }: Props) {
  const { text, files, problem } = useUnsent(conversation);
  const onFiles = (changed: File[]) => changeUnsent(conversation, { files: changed, problem: undefined });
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
      held={{ text, setText: (typed) => changeUnsent(conversation, { text: typed }) }}
      above={
        <>
          <Problem error={problem} />
          {attached || chip}
        </>
      }
    >
      <FilePicker multiple onFiles={(added) => onFiles(withAdded(files, added))}>
        {(open) => <IconButton icon={Paperclip} label="Attach files" onClick={open} />}
      </FilePicker>
      <Pickers />
    </Composer>
  );
}
