import type { Citation } from "@v1/artifacts_pb";
import { LoaderCircle, Paperclip } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { inStudioWords } from "../api/wording";
import { Badge } from "../ui/Badge";
import { place } from "../ui/format";
import { Callout, Warnings } from "../ui/states";
import { hasMarkup, Markdown } from "./Markdown";
import "./runs.css";
import type { Turn } from "./turn";

const BULLET = /^[-*•] /;

interface Props {
  turn: Turn;
  onCite: (citation: Citation) => void;
  children?: ReactNode;
}

/** A question, its answer and the answer's sources. */
export function Exchange({ turn, onCite, children }: Props) {
  return (
    <article className="exchange" aria-busy={!!turn.activity}>
      <div className="question">
        <p>{turn.question}</p>
        {turn.attachments?.map((name) => (
          <Badge key={name}>
            <Paperclip />
            <span className="clip">{name}</span>
          </Badge>
        ))}
      </div>
      {turn.answer && <Answer turn={turn} onCite={onCite} />}
      {turn.activity && (
        <p className="row muted">
          <LoaderCircle className="spin" />
          {turn.activity}…
        </p>
      )}
      {turn.stopped && <p className="muted">Stopped.</p>}
      {turn.withheld && (
        <Callout>
          This answer is withheld: it drew on a document that has been deleted, or that you may no longer read.
        </Callout>
      )}
      {turn.error && <Callout tone="danger">{inStudioWords(turn.error)}</Callout>}
      <Warnings warnings={turn.warnings} />
      {turn.citations.length > 0 && (
        <ol className="citations" aria-label="Citations">
          {turn.citations.map((citation) => (
            <li key={citation.number}>
              <button type="button" onClick={() => onCite(citation)}>
                <span className="marker">{citation.number}</span>
                <strong className="clip">{citation.document}</strong>
                <span className="clip muted grow">{place(citation)}</span>
              </button>
            </li>
          ))}
        </ol>
      )}
      {children}
    </article>
  );
}

/** Text that ends in a quote, with the words that answer the question in bold. */
function Quoted({ text, citation }: { text: string; citation?: Citation }) {
  if (!citation?.answer) return text;
  const { start, answer } = citation;
  // Offsets count code points, and the answer has the quote on one line.
  const from = (offset: number) =>
    [...citation.quote]
      .slice(offset - start)
      .join("")
      .replaceAll(/\s+/g, " ");
  const [tail, after] = [from(answer.start), from(answer.end)];
  if (!text.endsWith(tail)) return text;
  return (
    <>
      {text.slice(0, text.length - tail.length)}
      <strong>{tail.slice(0, tail.length - after.length)}</strong>
      {after}
    </>
  );
}

function Answer({ turn, onCite }: Props) {
  const citationAt = (piece = "") => turn.citations.find(({ number }) => piece.trim() === `[${number}]`);
  function shown(piece: string, index: number, pieces: string[]) {
    if (piece === "[unsupported]") {
      return (
        <Badge key={index} tone="warning" title="No passage backs this sentence.">
          Unsupported
        </Badge>
      );
    }
    const citation = citationAt(piece);
    if (!citation) return <Quoted key={index} text={piece} citation={citationAt(pieces[index + 1])} />;
    // At the start of a line it would seem to belong to the next sentence.
    return (
      <span key={index} className="nowrap">
        &nbsp;
        <button
          type="button"
          className="marker"
          aria-label={`Source ${citation.number}`}
          title={citation.quote}
          onClick={() => onCite(citation)}
        >
          {citation.number}
        </button>
      </span>
    );
  }
  const marked = (text: string) => text.split(/( ?\[\d+\]|\[unsupported\])/).map(shown);
  // The asterisks of a quoted document are its own text.
  const quotesMarkup = turn.citations.some(
    ({ quote }) => hasMarkup(quote) && turn.answer.includes(quote.replaceAll(/\s+/g, " ")),
  );
  if (hasMarkup(turn.answer) && !quotesMarkup) {
    return (
      <div className="answer prose markdown">
        <Markdown text={turn.answer} plain={marked} />
      </div>
    );
  }
  return (
    <div className="answer prose">
      {turn.answer
        .split("\n")
        .filter((line) => line.trim())
        .map((line, index) => (
          <p key={index} className={BULLET.test(line) ? "bullet" : ""} dir="auto">
            {marked(line.replace(BULLET, ""))}
          </p>
        ))}
    </div>
  );
}

/** Follows the newest words unless the reader has scrolled up, and then shows a finished answer from its start. */
export function Transcript({ turns, children }: { turns: Turn[]; children: ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useEffect(() => {
    following.current = true;
  }, [turns.length]);
  useEffect(() => {
    if (!following.current) return;
    const box = ref.current!;
    box.scrollTop = box.scrollHeight;
    const last = [...box.querySelectorAll(".exchange")].at(-1);
    if (last && !turns.at(-1)?.activity && last.getBoundingClientRect().top < box.getBoundingClientRect().top)
      last.scrollIntoView({ block: "start" });
  }, [turns]);
  return (
    <div
      ref={ref}
      className="transcript"
      role="log"
      aria-label="Conversation"
      tabIndex={0}
      onScroll={({ currentTarget: box }) =>
        (following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 80)
      }
    >
      {children}
    </div>
  );
}
