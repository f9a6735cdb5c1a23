import type { Passage } from "@v1/artifacts_pb";
import type { Quote } from "../source/Source";
import { place } from "../ui/format";
import "./runs.css";

export const score = (value: number) => value.toFixed(Math.abs(value) < 10 ? 3 : 1);
const ORDER = ["dense", "sparse", "fused", "rerank", "blended"];
const rank = (name: string) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);

/** Hits or evidence, each with every score that a stage gave it. */
export function Passages({ passages, onOpen }: { passages: Passage[]; onOpen: (quote: Quote) => void }) {
  return (
    <ol className="stack tight" aria-label="Passages">
      {passages.map((passage, index) => (
        <li key={index} className="passage card">
          <div className="row">
            <button type="button" className="link clip" onClick={() => onOpen({ ...passage, quote: passage.text })}>
              {passage.document}
            </button>
            <span className="clip grow muted small">{place(passage)}</span>
            <strong className="nowrap small" title="The score that the list is ordered by">
              {score(passage.score)}
            </strong>
          </div>
          <p className="excerpt">{passage.text.replaceAll(/\n+/g, "\n")}</p>
          <dl className="scores">
            {Object.entries(passage.scores)
              .sort(([a], [b]) => rank(a) - rank(b))
              .map(([name, value]) => (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{score(value)}</dd>
                </div>
              ))}
          </dl>
        </li>
      ))}
    </ol>
  );
}
