import { useEffect, useMemo, useRef } from "react";
import { unitsIn, type Span } from "./offsets";

/** Its offsets count code points. */
export interface Mark extends Span {
  id: string;
  tone?: string;
  title?: string;
}

interface Props {
  text: string;
  /** Where several overlap, the first shows. */
  marks: Mark[];
  /** The mark to scroll to. */
  current?: string;
  onPick?: (id: string) => void;
}

function pieces(text: string, given: Mark[], current?: string) {
  const units = unitsIn(text);
  const marks = given.map((mark) => ({ ...mark, start: units(mark.start), end: units(mark.end) }));
  marks.sort((a, b) => Number(b.id === current) - Number(a.id === current));
  const cuts = [...new Set([0, text.length, ...marks.flatMap((mark) => [mark.start, mark.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index]!;
    return { start, text: text.slice(start, end), mark: marks.find((mark) => mark.start <= start && end <= mark.end) };
  });
}

export function MarkedText({ text, marks, current, onPick }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  const parts = useMemo(() => pieces(text, marks, current), [text, marks, current]);
  useEffect(() => {
    ref.current!.querySelector("mark.current")?.scrollIntoView({ block: "center" });
  }, [text, current]);
  return (
    <div ref={ref} className="document-text" role="document" aria-label="The document's text" tabIndex={0}>
      <div className="prose" dir="auto">
        {parts.map(({ start, text, mark }) =>
          mark ? (
            <mark
              key={start}
              className={`${mark.tone ?? ""} ${mark.id === current ? "current" : ""}`}
              title={mark.title}
              onClick={() => onPick?.(mark.id)}
            >
              {text}
            </mark>
          ) : (
            text
          ),
        )}
      </div>
    </div>
  );
}
