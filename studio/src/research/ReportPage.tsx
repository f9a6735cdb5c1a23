import type { Paper } from "@v1/papers_pb";
import { ResearchService } from "@v1/research_pb";
import { Download, ExternalLink, EyeOff, X } from "lucide-react";
import { useState } from "react";
import { useAction, useRpc } from "../api/queries";
import { call } from "../api/transport";
import { navigate } from "../shell/route";
import { MarkedText } from "../source/MarkedText";
import "../source/source.css";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Select } from "../ui/fields";
import { download } from "../ui/files";
import { useVisit } from "../ui/focus";
import { count, moment } from "../ui/format";
import { DetailHeader } from "../ui/layout";
import { Empty, Loaded } from "../ui/states";
import { BuildAgain, useChoices } from "./choices";
import type { Cited } from "./Marker";
import { ReportBody } from "./ReportBody";

const { getReport, downloadReport } = ResearchService.method;
const FORMATS: Record<string, string> = {
  markdown: "Markdown",
  bibtex: "BibTeX",
  chicago: "Chicago",
  "evidence-csv": "Evidence table (CSV)",
  "evidence-xlsx": "Evidence table (XLSX)",
  "excluded-csv": "Excluded papers (CSV)",
};

export function ReportPage({ id }: { id: string }) {
  const query = useRpc(getReport, { id });
  const [cited, setCited] = useState<Cited>();
  const [format, setFormat] = useState("html");
  const choices = useChoices();
  const save = useAction(() =>
    call(downloadReport, { id, format }).then(({ fileName, text, data }) =>
      download(fileName, text, new Uint8Array(data)),
    ),
  );
  const paper = query.data?.report?.papers.find(({ number }) => number === cited?.paper);
  return (
    <div className="page">
      <Loaded query={query}>
        {({ info, report }) => (
          <>
            <DetailHeader
              title={info!.topic}
              lead={`${count(info!.paperCount, "paper")} · ${moment(info!.createdAt)}`}
              back="All reports"
              onBack={() => navigate("research")}
            >
              <BuildAgain id={id} topic={info!.topic} choices={choices} />
              {report && (
                <Select
                  label="Format"
                  choices={info!.formats.map((name) => [name, FORMATS[name] ?? name.toUpperCase()])}
                  value={format}
                  onChange={setFormat}
                />
              )}
              {report && (
                <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
                  Download
                </Button>
              )}
            </DetailHeader>
            <div className="split">
              <div className="page-body report-desk">
                {report ? (
                  <ReportBody report={report} choices={choices} onCite={setCited} />
                ) : (
                  <Empty icon={EyeOff} title="This report is withheld">
                    It drew on a document that has been deleted, or that you may no longer read.
                  </Empty>
                )}
              </div>
              {paper && cited && <PaperPanel paper={paper} cited={cited} onClose={() => setCited(undefined)} />}
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}

function PaperPanel({ paper, cited, onClose }: { paper: Paper; cited: Cited; onClose: () => void }) {
  const { start = 0, end = 0 } = cited;
  const panel = useVisit<HTMLElement>(cited);
  const authors = paper.authors.map(({ given, family }) => `${given} ${family}`.trim()).join(", ");
  const id = `${start}-${end}`;
  return (
    <section
      ref={panel}
      tabIndex={-1}
      className="panel beside paper"
      aria-label="Paper"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
    >
      <header className="stack tight">
        <div className="row">
          <span className="marker">{paper.number}</span>
          <span className="clip grow muted">{[paper.venue, paper.year].filter(Boolean).join(" · ")}</span>
          {paper.retracted && <Badge tone="danger">Retracted</Badge>}
          <IconButton icon={X} label="Close the paper" onClick={onClose} />
        </div>
        <h2>{paper.title}</h2>
        <p className="muted excerpt-lines">{authors}</p>
        {/^https?:\/\//.test(paper.url) && (
          <a className="row small" href={paper.url} target="_blank" rel="noreferrer">
            <span className="clip">{paper.url}</span>
            <ExternalLink />
          </a>
        )}
      </header>
      <MarkedText text={paper.abstract || "It has no abstract."} marks={end ? [{ id, start, end }] : []} current={id} />
    </section>
  );
}
