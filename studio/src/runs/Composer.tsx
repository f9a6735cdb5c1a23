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
  /** For a view that keeps the unsent text itself. */
  held?: { text: string; setText: (text: string) => void };
  above?: ReactNode;
  children?: ReactNode;
}

export function Composer({ placeholder, implied = "", onSend, onStop, above, children, held }: Props) {
  const [ownText, setOwnText] = useState("");
  const { text, setText } = held ?? { text: ownText, setText: setOwnText };
  const question = text.trim() || implied;
  function send() {
    if (onStop || !question) return;
    setText("");
    onSend(question);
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
