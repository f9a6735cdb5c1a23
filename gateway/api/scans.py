from sqlalchemy import Connection

from citebus.catalog import audit, decisions, flags, keys, run_documents, scans
from citebus.catalog.keys import Caller, require
from citebus.contracts import register_order
from citebus.contracts.register import Selection
from citebus.errors import InvalidInputError
from citebus.v1 import scan_pb2 as pb
from citebus.v1.flags_pb2 import Flag, FlagStatus
from citebus.v1.options_pb2 import ROLE_EDITOR

from ..evidence.scope import with_attachments
from ..review import many_scans, one_scan, register_edits, register_pages
from ..review.comparing import compared
from ..review.exporting import exported
from ..review.redlining import redline_of
from ..runs.lifecycle import Lifecycle
from ..runs.long_runs import LongRuns
from . import Stream, pieces
from .paging import key_in, page, to_fetch, token_for

LONGEST_NOTE = 4000
MOST_EXPORTED = 10_000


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
        if request.rescan:
            await self._catalog.read(many_scans.name_scanned, request, caller)
        found = await self._catalog.read(many_scans.find_documents, request, caller)

        def add_documents(db: Connection, run_id: str) -> None:
            run_documents.add(db, run_id, found)

        run_id = await self._long_runs.start(one_scan.KIND, request.SerializeToString(), caller, add_documents)
        return pb.ScanDocumentsResponse(run_id=run_id)

    async def list_scans(self, request: pb.ListScansRequest, caller: Caller) -> pb.ListScansResponse:
        scope = await self._catalog.read(register_pages.selected, caller, request.selection)
        window = key_in(request, scans.Key), to_fetch(request)
        found = await self._catalog.read(scans.listed, scope, request.selection.playbook, *window)
        items, token = page(request, found, lambda scan: token_for(scans.key_of(scan)))
        return pb.ListScansResponse(scans=items, next_page_token=token)

    async def get_scan(self, request: pb.GetScanRequest, caller: Caller) -> pb.GetScanResponse:
        scope = await self._catalog.read(with_attachments, caller)
        return pb.GetScanResponse(scan=await self._catalog.read(scans.find, scope, request.id))

    async def list_flags(self, request: pb.ListFlagsRequest, caller: Caller) -> pb.ListFlagsResponse:
        scope = await self._catalog.read(register_pages.selected, caller, request.selection)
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
        _check_note(request.note)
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
        after, selection = key_in(request, register_order.Key), Selection.of(request.query)
        rows = await register_pages.rows_after(self._catalog, caller, request.query, after, to_fetch(request))
        items, token = page(request, rows, lambda row: token_for(register_order.key_of(row, selection)))
        return pb.ListContractsResponse(contracts=items, next_page_token=token)

    async def correct_contract(self, request: pb.CorrectContractRequest, caller: Caller) -> pb.CorrectContractResponse:
        _check_note(request.note)
        return pb.CorrectContractResponse(contract=await self._catalog.write(register_edits.correct, caller, request))

    async def record_notice(self, request: pb.RecordNoticeRequest, caller: Caller) -> pb.RecordNoticeResponse:
        _check_note(request.note)
        return pb.RecordNoticeResponse(
            contract=await self._catalog.write(register_edits.record_notice, caller, request)
        )

    async def compare_documents(
        self, request: pb.CompareDocumentsRequest, caller: Caller
    ) -> pb.CompareDocumentsResponse:
        return await compared(self._catalog, caller, request)

    async def export_review(
        self, request: pb.ExportReviewRequest, caller: Caller, send: Stream[pb.ExportReviewResponse]
    ) -> None:
        if len(request.scan_ids) > MOST_EXPORTED:
            raise InvalidInputError(f"An export holds {MOST_EXPORTED:,} scans at most.")
        if request.format == "redline":
            data = await redline_of(self._catalog, caller, request.scan_ids)
        else:
            data = (await self._catalog.read(exported, caller, request)).encode()
        is_register = request.format in ("register", "calendar")
        what = "the register" if is_register else f"scans: {len(set(request.scan_ids)):,}"
        await self._catalog.write(audit.record, caller.actor, "review.export", request.format, what)
        for piece in pieces(data):
            await send(pb.ExportReviewResponse(data=piece))


def _check_note(note: str) -> None:
    if len(note) > LONGEST_NOTE:
        raise InvalidInputError(f"A note can have {LONGEST_NOTE:,} characters at most.")
