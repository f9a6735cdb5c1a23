"""Makes the file that an export of scans or of the register asks for."""

from dataclasses import replace

from sqlalchemy import Connection

from citebus.catalog import reading, scans
from citebus.catalog.keys import Caller
from citebus.contracts import exports
from citebus.contracts.register import Selection, dated
from citebus.contracts.register_order import ordered
from citebus.errors import InvalidInputError
from citebus.v1 import scan_pb2 as pb

from ..evidence.scope import with_attachments
from .register_pages import all_undated


def exported(db: Connection, caller: Caller, request: pb.ExportReviewRequest) -> str:
    if request.format in ("register", "calendar"):
        selection, undated = Selection.of(request.query), all_undated(db, caller, request.query.selection)
        if request.format == "register":
            return exports.register_csv(_rows(undated, selection))
        return _calendar(undated, selection)
    scope = with_attachments(db, caller)
    found = [scans.find(db, scope, scan_id) for scan_id in dict.fromkeys(request.scan_ids)]
    if request.format == "html":
        from citebus.contracts.html_report import html_report  # The template engine is slow to load.

        return html_report([(scan, reading.read_text(db, scope, scan.document_id).text) for scan in found])
    if request.format not in ("csv", "matrix"):
        raise InvalidInputError("The format must be csv, html, matrix, redline, register or calendar.")
    return exports.flags_csv(found) if request.format == "csv" else exports.matrix_csv(found)


def _rows(undated: list[pb.Contract], selection: Selection) -> list[pb.Contract]:
    return ordered((dated(row, selection) for row in undated), selection)


def _calendar(undated: list[pb.Contract], selection: Selection) -> str:
    from citebus.contracts.calendar_file import calendar_file  # Its library is slow to load.

    rows = _rows(undated, selection)
    if not selection.filtered:
        # Where the next renewal's deadline has passed, the one after it is the one to meet.
        ahead = replace(selection, filtered="notice_deadline", first=selection.today, by_deadline=True)
        rows += _rows(undated, ahead)
    return calendar_file(rows, selection.today)
