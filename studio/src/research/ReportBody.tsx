import type { Quote, Report, Statement } from "@v1/papers_pb";
import type { ReactNode } from "react";
import { Badge } from "../ui/Badge";
import { count } from "../ui/format";
import { Disclosure, Figures } from "../ui/layout";
import { Warnings } from "../ui/states";
import { PROVIDERS } from "./ResearchForm";
import { Timeline } from "./Timeline";

/** A paper, by its number, and perhaps a sentence of its abstract. */
export type Cited = Pick<Quote, "paper"> & Partial<Pick<Quote, "start" | "end">>;

interface Props {
  report: Report;
  onCite: (cited: Cited) => void;
}

/** Their fields, the names by which a report says why one is empty, and their headings. */
const SECTIONS = [
  ["methods", "methods", "Methods"],
  ["datasets", "datasets", "Data sets"],
  ["trends", "trends", "Trends"],
  ["agreements", "agreements", "Agreements"],
  ["disagreements", "disagreements", "Disagreements"],
  ["gaps", "gaps", "Gaps"],
  ["opportunities", "opportunities", "Opportunities"],
  ["thinThemes", "thin_themes", "Thinly covered themes"],
  ["limitations", "limitations", "Limitations"],
] as const;

export function ReportBody({ report, onCite }: Props) {
  const marker = (cited: Cited, key: number) => (
    <button
      key={key}
      type="button"
      className="marker"
      aria-label={`Paper ${cited.paper}`}
      onClick={() => onCite(cited)}
    >
      {cited.paper}
    </button>
  );
  const statements = (all: Statement[]) => (
    <ul className="statements">
      {all.map(({ text, quotes, byLlm }, index) => (
        <li key={index} className="prose">
          {text} {quotes.map(marker)} {byLlm && <Badge tone="llm">LLM</Badge>}
          {quotes.some(({ paper }) => report.papers[paper - 1]?.retracted) && <Badge tone="danger">Retracted</Badge>}
        </li>
      ))}
    </ul>
  );
  const section = (name: string, title: string, content: ReactNode, isEmpty = false) => (
    <section key={name} className="stack tight" aria-label={title}>
      <h2>{title}</h2>
      {isEmpty ? <p className="muted">{report.emptySections[name] ?? "Nothing was found."}</p> : content}
    </section>
  );
  const themes = report.themes.map((theme, index) => (
    <div key={index} className="well stack tight">
      <div className="row wrap">
        <h3 className="grow">{theme.name}</h3>
        {theme.papers.map((paper) => marker({ paper }, paper))}
      </div>
      {theme.findings.length > 0 && statements(theme.findings)}
    </div>
  ));
  const references = report.papers.map((paper, index) => (
    <li key={paper.number}>
      {marker({ paper: paper.number }, 0)}
      <p>
        {report.references[index] ?? paper.title}{" "}
        {report.nearMisses.includes(paper.number) && <Badge tone="warning">At the edge of the topic</Badge>}{" "}
        {paper.retracted && <Badge tone="danger">Retracted</Badge>}
      </p>
    </li>
  ));
  return (
    <article className="report stack loose">
      <Warnings warnings={report.warnings} />
      {section("summary", "Summary", statements(report.summary), !report.summary.length)}
      {section("log", "Scope and search", <SearchLog report={report} />)}
      {section("themes", "Themes", themes, !themes.length)}
      {SECTIONS.map(([field, name, title]) => section(name, title, statements(report[field]), !report[field].length))}
      {section("papers", "References", <ol className="references">{references}</ol>, !references.length)}
    </article>
  );
}

function SearchLog({ report: { log, brief, papers } }: { report: Report }) {
  if (!log) return null;
  const figures = { Found: log.found, Duplicates: log.duplicates, Dropped: log.dropped.length, Kept: log.kept };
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
            `${PROVIDERS[provider] ?? "The files"} gave ${count(found, "paper")}. ${error} `,
        )}
      </p>
      <Timeline papers={papers} />
      {log.dropped.length > 0 && (
        <Disclosure title="What was dropped, and why">
          <ul className="stack tight small">
            {log.dropped.map(({ title, reason }, index) => (
              <li key={index}>
                {title} <span className="muted">{reason}</span>
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </>
  );
}
