from collections import defaultdict

from sqlalchemy import Connection

from citebus.catalog import audit, decisions, flags, keys, links, reading, run_documents, scans, scopes
from citebus.catalog.keys import Caller, require
from citebus.contracts import exports, register
from citebus.contracts.linking import amends_known_contract
from citebus.errors import InvalidInputError
from citebus.v1 import scan_pb2 as pb
from citebus.v1.flags_pb2 import Flag, FlagStatus, Scan
from citebus.v1.links_pb2 import Link
from citebus.v1.node_pb2 import Scope
from citebus.v1.options_pb2 import ROLE_EDITOR

from ..evidence.scope import scope_for, with_attachments
from ..review import many_scans, one_scan
from ..review.amended_terms import amend
from ..runs.lifecycle import Lifecycle
from ..runs.long_runs import LongRuns
from . import Stream
from .paging import key_in, page, to_fetch, token_for

LONGEST_NOTE = 4000
MOST_EXPORTED = 10_000
FILE_PIECE = 512 * 1024


class ScanApi:
    descriptor = pb.DESCRIPTOR.services_by_name["ScanService"]
    # The RPCs that start a run.
    runs = f"{descriptor.full_name}.ScanDocument", f"{descriptor.full_name}.ScanDocuments"

    def __init__(self, lifecycle: Lifecycle, long_runs: LongRuns) -> None:
        self._catalog = lifecycle.facilities.catalog
        self._settings = lifecycle.facilities.host.settings
        self._lifecycle = lifecycle
        self._long_runs = long_runs

    async def scan_document(
        self, request: pb.ScanDocumentRequest, caller: Caller, send: Stream[pb.ScanDocumentResponse]
    ) -> None:
        work = await self._catalog.read(one_scan.prepare_one, request, caller, self._settings)
        scan, _ = await self._lifecycle.run(work, lambda event: send(pb.ScanDocumentResponse(stage=event.stage)))
        await send(pb.ScanDocumentResponse(scan=scan))

    async def scan_documents(self, request: pb.ScanDocumentsRequest, caller: Caller) -> pb.ScanDocumentsResponse:
        found = await self._catalog.read(many_scans.find_documents, request, caller)

        def add_documents(db: Connection, run_id: str) -> None:
            run_documents.add(db, run_id, found)

        run_id = await self._long_runs.start(one_scan.KIND, request.SerializeToString(), caller, add_documents)
        return pb.ScanDocumentsResponse(run_id=run_id)

    async def list_scans(self, request: pb.ListScansRequest, caller: Caller) -> pb.ListScansResponse:
        scope = await self._catalog.read(_selected, caller, request.selection)
        window = key_in(request, scans.Key), to_fetch(request)
        found = await self._catalog.read(scans.listed, scope, request.selection.playbook, *window)
        items, token = page(request, found, lambda scan: token_for(scans.key_of(scan)))
        return pb.ListScansResponse(scans=items, next_page_token=token)

    async def get_scan(self, request: pb.GetScanRequest, caller: Caller) -> pb.GetScanResponse:
        scope = await self._catalog.read(with_attachments, caller)
        return pb.GetScanResponse(scan=await self._catalog.read(scans.find, scope, request.id))

    async def list_flags(self, request: pb.ListFlagsRequest, caller: Caller) -> pb.ListFlagsResponse:
        scope = await self._catalog.read(_selected, caller, request.selection)
        wanted = request.selection.playbook, request.status, request.severity
        found = await self._catalog.read(flags.listed, scope, *wanted, key_in(request, flags.Key), to_fetch(request))
        items, token = page(request, found, lambda keyed: token_for(keyed[0]))
        return pb.ListFlagsResponse(flags=[flag for _, flag in items], next_page_token=token)

    async def get_flag(self, request: pb.GetFlagRequest, caller: Caller) -> pb.GetFlagResponse:
        scope = await self._catalog.read(with_attachments, caller)
        return pb.GetFlagResponse(flag=await self._catalog.read(flags.find, scope, request.id))

    async def decide_flag(self, request: pb.DecideFlagRequest, caller: Caller) -> pb.DecideFlagResponse:
        if not request.status or request.status not in FlagStatus.values():
            raise InvalidInputError("A flag's status must be open, resolved, dismissed or escalated.")
        if len(request.note) > LONGEST_NOTE:
            raise InvalidInputError(f"A note can have {LONGEST_NOTE:,} characters at most.")
        based_on = request.based_on if request.HasField("based_on") else None

        def decide(db: Connection) -> Flag:
            scope = with_attachments(db, keys.again(db, caller))
            flag = flags.find(db, scope, request.id)
            if flags.of_scans(db, caller.scope, [flag.scan_id]):
                require(caller, ROLE_EDITOR, "decide on flags")
            decisions.add(db, caller.actor, flag, request.status, request.note, based_on)
            return flags.find(db, scope, request.id)

        return pb.DecideFlagResponse(flag=await self._catalog.write(decide))

    async def list_contracts(self, request: pb.ListContractsRequest, caller: Caller) -> pb.ListContractsResponse:
        query = request.query
        rows = await self._catalog.read(_register, caller, query)
        if last := key_in(request, register.Key):
            rows = register.after(last, rows, query)
        items, token = page(request, rows, lambda row: token_for(register.key_of(row, query)))
        return pb.ListContractsResponse(contracts=items, next_page_token=token)

    async def export_review(
        self, request: pb.ExportReviewRequest, caller: Caller, send: Stream[pb.ExportReviewResponse]
    ) -> None:
        if len(request.scan_ids) > MOST_EXPORTED:
            raise InvalidInputError(f"An export holds {MOST_EXPORTED:,} scans at most.")
        data = (await self._catalog.read(_exported, caller, request)).encode()
        is_register = request.format in ("register", "calendar")
        what = "the register" if is_register else f"scans: {len(set(request.scan_ids)):,}"
        await self._catalog.write(audit.record, caller.actor, "review.export", request.format, what)
        for start in range(0, len(data), FILE_PIECE):
            await send(pb.ExportReviewResponse(data=data[start : start + FILE_PIECE]))


def _selected(db: Connection, caller: Caller, selection: pb.ScanSelection) -> Scope:
    connections, documents = ([name] if name else [] for name in (selection.connection, selection.document))
    return scopes.narrow(db, scope_for(db, caller, selection.conversation_id), connections, documents)


def _register(db: Connection, caller: Caller, query: pb.RegisterQuery) -> list[pb.Contract]:
    found, linked = _amended_scans(db, caller, query.selection)
    return register.rows(found, query, linked)


def _amended_scans(db: Connection, caller: Caller, selection: pb.ScanSelection) -> tuple[list[Scan], list[Link]]:
    found = scans.one_for_each_document(db, _selected(db, caller, selection), selection.playbook)
    # An amendment counts even if it lies outside the selection.
    whole = scope_for(db, caller, selection.conversation_id)
    linked = links.of_scope(db, whole)
    amending = defaultdict(list)
    for link in filter(amends_known_contract, linked):
        amending[link.other.id].append(link)
    for scan in found:
        if scan.document_id in amending and not scan.outdated:
            amend(db, whole, scan.terms, amending[scan.document_id])
    return found, linked


def _calendar(db: Connection, caller: Caller, query: pb.RegisterQuery) -> str:
    from citebus.contracts.calendar_file import calendar_file  # Its library is slow to load.

    found, linked = _amended_scans(db, caller, query.selection)
    rows, today = register.rows(found, query, linked), register.today_of(query)
    if not query.date:
        # Where the next renewal's deadline has passed, the one after it is the one to meet.
        ahead = pb.RegisterQuery(date="notice_deadline", today=str(today))
        setattr(ahead, "from", str(today))
        rows += register.rows(found, ahead, linked)
    return calendar_file(rows, today)


def _exported(db: Connection, caller: Caller, request: pb.ExportReviewRequest) -> str:
    if request.format == "register":
        return exports.register_csv(_register(db, caller, request.query))
    if request.format == "calendar":
        return _calendar(db, caller, request.query)
    scope = with_attachments(db, caller)
    found = [scans.find(db, scope, scan_id) for scan_id in dict.fromkeys(request.scan_ids)]
    if request.format == "html":
        from citebus.contracts.html_report import html_report  # The template engine is slow to load.

        return html_report([(scan, reading.read_text(db, scope, scan.document_id).text) for scan in found])
    if request.format not in ("csv", "matrix"):
        raise InvalidInputError("The format must be csv, html, matrix, register or calendar.")
    return exports.flags_csv(found) if request.format == "csv" else exports.matrix_csv(found)
