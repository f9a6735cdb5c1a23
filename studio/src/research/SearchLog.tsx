import type { DroppedPaper, Report } from "@v1/papers_pb";
import { useState } from "react";
import { count } from "../ui/format";
import { Disclosure, Figures } from "../ui/layout";
import { Choice, type Choices } from "./choices";
import { PROVIDERS } from "./ResearchForm";
import { Timeline } from "./Timeline";

const MOST_SHOWN = 100;

export function SearchLog({ report: { log, brief, papers }, choices }: { report: Report; choices: Choices }) {
  if (!log) return null;
  // What is left also holds the papers that an older report dropped, which it did not sort by kind.
  const otherwise = log.found - log.duplicates - log.offTopic - log.beyondLimit - log.kept;
  const figures = {
    Identified: log.found,
    Duplicates: log.duplicates,
    "Off topic": log.offTopic,
    "Beyond the limit": log.beyondLimit,
    ...(otherwise > 0 && { "Otherwise excluded": otherwise }),
    Included: log.kept,
  };
  const years = [brief?.yearFrom && `from ${brief.yearFrom}`, brief?.yearTo && `up to ${brief.yearTo}`]
    .filter(Boolean)
    .join(" ");
  return (
    <>
      <Figures figures={figures} />
      <p className="muted">
        {!!brief?.concepts.length && `Key concepts: ${brief.concepts.join(", ")}. `}
        {years && `Years: ${years}. `}
        {log.providers.map(
          ({ provider, found, error }) =>
            `${PROVIDERS[provider] ?? "The files"} gave ${count(found, "record")}. ${error} `,
        )}
      </p>
      <Timeline papers={papers} />
      {log.dropped.length > 0 && (
        <Disclosure title="What was excluded, and why">
          <Excluded dropped={log.dropped} choices={choices} />
        </Disclosure>
      )}
    </>
  );
}

function Excluded({ dropped, choices }: { dropped: DroppedPaper[]; choices: Choices }) {
  const [words, setWords] = useState("");
  const matching = dropped.filter(({ title, reason }) =>
    `${title} ${reason}`.toLowerCase().includes(words.toLowerCase()),
  );
  return (
    <div className="stack tight">
      <input
        type="search"
        aria-label="Find an excluded paper"
        placeholder="Find by title or reason"
        value={words}
        onChange={(event) => setWords(event.target.value)}
      />
      <ul className="stack tight small">
        {matching.slice(0, MOST_SHOWN).map(({ title, reason, doi }, index) => (
          <li key={index} className="row">
            <span className="grow">
              {title} <span className="muted">{reason}</span>
            </span>
            <Choice choices={choices} title={title} doi={doi} included />
          </li>
        ))}
      </ul>
      {matching.length > MOST_SHOWN && (
        <p className="muted small">These are the {MOST_SHOWN} nearest. The download “Excluded papers” has them all.</p>
      )}
    </div>
  );
}
