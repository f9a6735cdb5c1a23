import { ArrowUp, Square } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "../ui/Button";

interface Props {
  placeholder: string;
  /** What is asked when nothing has been typed. */
  implied?: string;
  onSend: (question: string) => void;
  /** Given while a question runs. */
  onStop?: () => void;
  above?: ReactNode;
  children?: ReactNode;
}

export function Composer({ placeholder, implied = "", onSend, onStop, above, children }: Props) {
  const [text, setText] = useState("");
  const question = text.trim() || implied;
  function send() {
    if (onStop || !question) return;
    onSend(question);
    setText("");
  }
  return (
    <div className="composer card">
      {above}
      <textarea
        aria-label="Question"
        rows={1}
        placeholder={implied || placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          send();
        }}
      />
      <div className="row">
        <div className="row wrap grow">{children}</div>
        {onStop ? (
          <Button icon={Square} onClick={onStop}>
            Stop
          </Button>
        ) : (
          <Button tone="primary" icon={ArrowUp} disabled={!question} onClick={send}>
            Ask
          </Button>
        )}
      </div>
    </div>
  );
}
