import type { Report, Statement } from "@v1/papers_pb";
import type { ReactNode } from "react";
import { Badge } from "../ui/Badge";
import { Warnings } from "../ui/states";
import { Choice, type Choices } from "./choices";
import { EvidenceTable } from "./EvidenceTable";
import { Marker, type Cited } from "./Marker";
import { SearchLog } from "./SearchLog";

interface Props {
  report: Report;
  choices: Choices;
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

/** In these, a statement is a heading over the sentences that it quotes. */
const QUOTING = ["agreements", "disagreements", "gaps", "opportunities"];

export function ReportBody({ report, choices, onCite }: Props) {
  const marker = (cited: Cited, key: number) => <Marker key={key} cited={cited} onCite={onCite} />;
  const statements = (all: Statement[], quoting = false) => (
    <ul className="statements">
      {all.map(({ text, label, quotes, byLlm }, index) => {
        const showsQuotes = quoting && text !== quotes[0]?.text;
        return (
          <li key={index} className="prose">
            {label && <span className="eyebrow study-label">{label}</span>}
            {text} {!showsQuotes && quotes.map(marker)} {byLlm && <Badge tone="llm">LLM</Badge>}
            {quotes.some(({ paper }) => report.papers[paper - 1]?.retracted) && <Badge tone="danger">Retracted</Badge>}
            {showsQuotes &&
              quotes.map((quote, place) => (
                <blockquote key={place}>
                  {quote.text} {marker(quote, place)}
                </blockquote>
              ))}
          </li>
        );
      })}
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
      {theme.findings.length ? statements(theme.findings) : <p className="muted">Its papers state no finding.</p>}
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
      <Choice choices={choices} title={paper.title} doi={paper.ids.doi} included={false} />
    </li>
  ));
  const summary = (
    <>
      {report.balance && (
        <p className="well">
          {report.balance}{" "}
          <span className="muted">
            “For” means that a paper's finding speaks for “yes”. These are counts of abstracts, and no verdict.
          </span>
        </p>
      )}
      {statements(report.summary)}
    </>
  );
  return (
    <article className="report stack loose">
      <Warnings warnings={report.warnings} />
      {section("summary", "Summary", summary, !report.summary.length && !report.balance)}
      {section("studies", "Evidence", <EvidenceTable report={report} onCite={onCite} />, !report.studies.length)}
      {section("log", "Scope and search", <SearchLog report={report} choices={choices} />)}
      {section("themes", "Themes", themes, !themes.length)}
      {SECTIONS.map(([field, name, title]) =>
        section(name, title, statements(report[field], QUOTING.includes(name)), !report[field].length),
      )}
      {section("papers", "References", <ol className="references">{references}</ol>, !references.length)}
    </article>
  );
}
