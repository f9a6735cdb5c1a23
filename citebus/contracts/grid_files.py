"""A grid as a file for a spreadsheet."""

from collections.abc import Sequence

from citebus.contracts.linking import described
from citebus.formats.names import spoken
from citebus.formats.spreadsheets import as_csv, as_xlsx
from citebus.v1 import grids_pb2 as pb
from citebus.v1.artifacts_pb2 import Citation

_ABOUT_THE_ROW = "document", "connection", "standing"
_WITHOUT_A_VALUE = {pb.CELL_STATE_ABSENT: "(absent)", pb.CELL_STATE_UNSURE: "(unsure)"}


def shown(cell: pb.Cell) -> str:
    return cell.value or _WITHOUT_A_VALUE.get(cell.state, "(waiting)")


def remark(cell: pb.Cell) -> str:
    """Its note, and who reviewed it."""
    if not cell.HasField("review"):
        return cell.note
    verb = "Corrected" if cell.review.corrected else "Confirmed"
    return f"{cell.note} {verb} by {cell.review.reviewed_by} on {cell.review.reviewed_at.ToDatetime().date()}.".strip()


def grid_csv(questions: Sequence[str], rows: Sequence[pb.GridRow]) -> bytes:
    """Each question has three columns: the answer, its note and its quotes."""
    header = [f"{question}{part}" for question in questions for part in ("", " (note)", " (quotes)")]
    lines = [
        [*_about(row), *(part for cell in row.cells for part in (shown(cell), remark(cell), _quotes(cell)))]
        for row in rows
    ]
    return as_csv([[*_ABOUT_THE_ROW, *header], *lines]).encode()


def grid_xlsx(questions: Sequence[str], rows: Sequence[pb.GridRow]) -> bytes:
    answers = [[*_about(row), *map(shown, row.cells)] for row in rows]
    quotes = [
        [row.document, cell.question, _state(cell), cell.value, remark(cell), _quotes(cell)]
        for row in rows
        for cell in row.cells
    ]
    return as_xlsx(
        {
            "Grid": [[*_ABOUT_THE_ROW, *questions], *answers],
            "Quotes": [["document", "question", "state", "value", "note", "quotes"], *quotes],
        }
    )


def _state(cell: pb.Cell) -> str:
    return spoken(pb.CellState.Name(cell.state)) if cell.state else "waiting"


def _about(row: pb.GridRow) -> list[str]:
    return [row.document, row.connection, described(row.link) if row.HasField("link") else ""]


def _quotes(cell: pb.Cell) -> str:
    return "\n".join(map(_quote, cell.citations))


def _quote(citation: Citation) -> str:
    place = filter(None, (citation.document, f"page {citation.page}" if citation.page else "", citation.section))
    return f"“{' '.join(citation.quote.split())}” ({', '.join(place)})"
