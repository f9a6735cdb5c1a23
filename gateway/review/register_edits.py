"""An editor corrects a cell of the register, or records a notice."""

from datetime import date, timedelta

from sqlalchemy import Connection

from citebus.catalog import keys, reading, register_entries
from citebus.catalog.keys import Caller
from citebus.contracts.corrections import checked_day, checked_value
from citebus.contracts.register import Selection, cell, dated
from citebus.errors import InvalidInputError, NotFoundError
from citebus.v1 import scan_pb2 as pb
from citebus.v1.node_pb2 import Scope

from .register_rows import as_read, undated_rows


def correct(db: Connection, caller: Caller, request: pb.CorrectContractRequest) -> pb.Contract:
    request.value = checked_value(request.column, request.value)
    if request.by_agreement and request.column != "renewal_term":
        raise InvalidInputError("Only a renewal term can be by agreement.")
    scope = keys.again(db, caller).scope
    document_id, read = _find(db, scope, request.name, request.connection)
    register_entries.correct(db, caller.actor, document_id, request, cell(read, request.column).value)
    return _as_it_stands(db, scope, document_id)


def record_notice(db: Connection, caller: Caller, request: pb.RecordNoticeRequest) -> pb.Contract:
    given_on = str(checked_day(request.given_on)) if request.given_on.strip() else ""
    # The caller's day may be one ahead of the server's.
    if given_on > str(date.today() + timedelta(days=1)):
        raise InvalidInputError(f"{given_on} is still to come. Record a notice once it has been given.")
    scope = keys.again(db, caller).scope
    document_id, _ = _find(db, scope, request.name, request.connection)
    register_entries.record_notice(db, caller.actor, document_id, given_on, request.note)
    return _as_it_stands(db, scope, document_id)


def _find(db: Connection, scope: Scope, name: str, connection: str) -> tuple[str, pb.Contract]:
    document = reading.find_document(db, scope, name, connection)
    rows = as_read(db, scope, [document.id])
    if not rows:
        raise NotFoundError(f"{document.name} is not in the register. Scan it first.")
    return document.id, rows[document.id]


def _as_it_stands(db: Connection, scope: Scope, document_id: str) -> pb.Contract:
    return dated(undated_rows(db, scope, [document_id])[document_id], Selection.of(pb.RegisterQuery()))
