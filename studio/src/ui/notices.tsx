import { CircleAlert, CircleCheck, X } from "lucide-react";
import { create } from "zustand";
import { IconButton } from "./Button";

interface Notice {
  text: string;
  tone: "good" | "danger";
}

// A failure's sentence takes longer to read.
const MILLISECONDS = { good: 2500, danger: 8000 };
const useNotice = create<{ notice?: Notice }>(() => ({}));
const dismiss = () => useNotice.setState({ notice: undefined });
let timer: ReturnType<typeof setTimeout>;

export function notify(text: string, tone: Notice["tone"] = "good") {
  clearTimeout(timer);
  useNotice.setState({ notice: { text, tone } });
  timer = setTimeout(dismiss, MILLISECONDS[tone]);
}

export function Notices() {
  const { notice } = useNotice();
  return (
    <div className="notices" role="status">
      {notice && (
        <div className={`notice ${notice.tone}`}>
          {notice.tone === "good" ? <CircleCheck /> : <CircleAlert />}
          <span>{notice.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
