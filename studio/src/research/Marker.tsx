import type { Quote } from "@v1/papers_pb";

/** A paper, by its number, and perhaps a sentence of its abstract. */
export type Cited = Pick<Quote, "paper"> & Partial<Pick<Quote, "start" | "end">>;

export function Marker({ cited, onCite }: { cited: Cited; onCite: (cited: Cited) => void }) {
  return (
    <button type="button" className="marker" aria-label={`Paper ${cited.paper}`} onClick={() => onCite(cited)}>
      {cited.paper}
    </button>
  );
}
