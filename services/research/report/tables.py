"""A report's evidence table and its excluded papers, for a spreadsheet."""

from citebus.formats.spreadsheets import as_csv, as_xlsx
from citebus.v1 import papers_pb2 as pb

from ..analysis.weighing import STANCES
from .view import CELLS, byline

EXCLUSIONS = {
    pb.EXCLUSION_OFF_TOPIC: "Off topic",
    pb.EXCLUSION_BEYOND_LIMIT: "Beyond the limit",
    pb.EXCLUSION_OTHER: "Other",
}


def tables_of(report: pb.Report) -> list[pb.ReportFile]:
    excluded = pb.ReportFile(format="excluded-csv", text=as_csv(_excluded(report)))
    if not report.studies:
        return [excluded]
    rows = _evidence(report)
    return [
        pb.ReportFile(format="evidence-csv", text=as_csv(rows)),
        pb.ReportFile(format="evidence-xlsx", data=as_xlsx({"Evidence": rows})),
        excluded,
    ]


def _evidence(report: pb.Report) -> list[list[str | int]]:
    """The cells come first, and then the sentence of each."""
    quoted = [name for name in CELLS if name != "effect"]
    header: list[str | int] = ["Paper", "Title", "Authors", "DOI", "Retracted", "Count", *map(str.capitalize, CELLS)]
    header += ["Stance", "Stance sentence"] * bool(report.balance)
    rows = [header + [f"{name.capitalize()} sentence" for name in quoted]]
    for study in report.studies:
        paper = report.papers[study.paper - 1]
        row: list[str | int] = [paper.number, paper.title, byline(paper), paper.ids.get("doi", "")]
        row += ["yes" if paper.retracted else "", study.count or ""]
        row += [getattr(study, name).text for name in CELLS]
        if report.balance:
            row += [STANCES.get(study.stance, ""), " ".join(quote.text for quote in study.grounds)]
        rows.append(row + [_source(getattr(study, name), paper) for name in quoted])
    return rows


def _source(cell: pb.Statement, paper: pb.Paper) -> str:
    return cell.quotes[0].text if cell.quotes else paper.title if cell.text else ""


def _excluded(report: pb.Report) -> list[list[object]]:
    rows: list[list[object]] = [["Id", "Title", "Year", "DOI", "Excluded as", "Reason"]]
    for each in report.log.dropped:
        rows.append([each.id, each.title, each.year or "", each.doi, EXCLUSIONS.get(each.kind, ""), each.reason])
    return rows
