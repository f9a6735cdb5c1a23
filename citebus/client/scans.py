"""Scanning contracts, deciding on their flags, and the register."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TypedDict, Unpack

from citebus.client.access import chosen
from citebus.client.channel import translated
from citebus.client.documents import DocumentCalls, OnClash, OnProgress
from citebus.client.history import HistoryCalls, OnChange
from citebus.contracts import FOR_REVIEW
from citebus.formats.names import spoken
from citebus.v1 import scan_pb2 as pb
from citebus.v1.flags_pb2 import Flag, FlagStatus, Scan
from citebus.v1.history_pb2 import StoredRun
from citebus.v1.playbooks_pb2 import Severity
from citebus.v1.query_pb2 import STAGE_STATE_PROGRESS
from citebus.v1.scan_pb2_grpc import ScanServiceStub

STATUSES = {spoken(name): value for name, value in FlagStatus.items() if value}
SEVERITIES = {spoken(name): value for name, value in Severity.items() if value}


class Selection(TypedDict, total=False):
    connection: str
    document: str
    playbook: str
    conversation_id: str


class ScanCalls(DocumentCalls, HistoryCalls):
    async def scan(
        self,
        name: str,
        connection: str = "",
        *,
        playbook: str = "",
        playbook_source: str = "",
        party: str | None = None,
        conversation_id: str = "",
        on_progress: OnProgress | None = None,
    ) -> Scan:
        """Scans a stored document, with a stored playbook or with the YAML or JSON of one.

        `party` is our side. The document's later scans keep it, and "" goes back to the firm's default.
        """
        which = {"name": name, "connection": connection, "conversation_id": conversation_id}

        async def follow() -> Scan:
            request = pb.ScanDocumentRequest(playbook=playbook, playbook_source=playbook_source, party=party, **which)
            async for event in ScanServiceStub(self._channel).ScanDocument(request, metadata=self._headers):
                if on_progress and event.stage.state == STAGE_STATE_PROGRESS:
                    on_progress(event.stage.detail)
            return event.scan

        return await self._patiently(follow)

    async def scan_file(
        self,
        path: str | os.PathLike[str],
        *,
        name: str = "",
        connection: str = FOR_REVIEW,
        origin: str = "",
        on_clash: OnClash = "",
        replaces: str = "",
        playbook: str = "",
        playbook_source: str = "",
        party: str | None = None,
        on_progress: OnProgress | None = None,
    ) -> Scan:
        """Stores the file for review, where searches don't see it, and scans it."""
        stored = await self.ingest(
            path,
            name=name,
            connection=connection,
            origin=origin,
            on_clash=on_clash,
            replaces=replaces,
            on_progress=on_progress,
        )
        scan = await self.scan(
            stored.name,
            connection,
            playbook=playbook,
            playbook_source=playbook_source,
            party=party,
            on_progress=on_progress,
        )
        scan.warnings.extend(stored.warnings)
        return scan

    async def start_scans(
        self,
        documents: Sequence[str | pb.DocumentToScan],
        *,
        playbook: str = "",
        playbook_source: str = "",
        party: str | None = None,
    ) -> str:
        """Has the server scan stored documents. Gives the id of the run, which `watch_run` follows."""
        named = [_named(each) for each in documents]
        fields = {"documents": named, "playbook": playbook, "playbook_source": playbook_source, "party": party}
        start = partial(self._call, ScanServiceStub(self._channel).ScanDocuments, pb.ScanDocumentsRequest, **fields)
        return (await self._patiently(start)).run_id

    async def scan_many(
        self,
        documents: Sequence[str | pb.DocumentToScan],
        *,
        playbook: str = "",
        playbook_source: str = "",
        party: str | None = None,
        on_change: OnChange | None = None,
    ) -> StoredRun:
        """The run's `scanned` has a scan's id or an error for each document. Cancelling this stops the run."""
        run_id = await self._started(
            self.start_scans(documents, playbook=playbook, playbook_source=playbook_source, party=party)
        )
        return await self._follow_to_the_end(run_id, on_change)

    async def start_rescan(self, playbook: str = "") -> str:
        """Has the server repeat every scan with that playbook, in its newest version. Gives the id of the run."""
        rpc = ScanServiceStub(self._channel).ScanDocuments
        return (await self._call(rpc, pb.ScanDocumentsRequest, playbook=playbook, rescan=True)).run_id

    async def rescan(self, playbook: str = "", *, on_change: OnChange | None = None) -> StoredRun:
        """As `start_rescan`, and it waits for the end. Cancelling this stops the run."""
        return await self._follow_to_the_end(await self._started(self.start_rescan(playbook)), on_change)

    async def scans(self, **selection: Unpack[Selection]) -> list[Scan]:
        """Without their clauses."""
        rpc = ScanServiceStub(self._channel).ListScans
        return await self._pages(rpc, pb.ListScansRequest, "scans", None, selection=selection)

    async def stored_scan(self, scan_id: str) -> Scan:
        get = partial(self._call, ScanServiceStub(self._channel).GetScan, pb.GetScanRequest, id=scan_id)
        return (await self._patiently(get)).scan

    async def flags(self, *, status: str = "", severity: str = "", **selection: Unpack[Selection]) -> list[Flag]:
        """Of that severity or higher, the most severe first."""
        wanted = {"status": chosen(status, STATUSES), "severity": chosen(severity, SEVERITIES), "selection": selection}
        return await self._pages(ScanServiceStub(self._channel).ListFlags, pb.ListFlagsRequest, "flags", None, **wanted)

    async def flag(self, flag_id: str) -> Flag:
        return (await self._call(ScanServiceStub(self._channel).GetFlag, pb.GetFlagRequest, id=flag_id)).flag

    async def decide(self, flag_id: str, status: str, note: str = "", *, based_on: int | None = None) -> Flag:
        """The status is "open", "resolved", "dismissed" or "escalated".

        `based_on` is the number of decisions that the flag had when it was read. If it has had another, this fails.
        """
        decision = {"id": flag_id, "status": chosen(status, STATUSES), "note": note, "based_on": based_on}
        return (await self._call(ScanServiceStub(self._channel).DecideFlag, pb.DecideFlagRequest, **decision)).flag

    async def contracts(self, query: pb.RegisterQuery | None = None) -> list[pb.Contract]:
        rpc = ScanServiceStub(self._channel).ListContracts
        return await self._pages(rpc, pb.ListContractsRequest, "contracts", None, query=query)

    async def correct_contract(
        self, name: str, column: str, value: str, *, connection: str = "", note: str = "", by_agreement: bool = False
    ) -> pb.Contract:
        """Sets a cell of the register. An empty value takes the correction back."""
        cell = {"name": name, "connection": connection, "column": column}
        entry = {"value": value, "note": note, "by_agreement": by_agreement}
        rpc = ScanServiceStub(self._channel).CorrectContract
        return (await self._call(rpc, pb.CorrectContractRequest, **cell, **entry)).contract

    async def record_notice(self, name: str, given_on: str, *, connection: str = "", note: str = "") -> pb.Contract:
        """Records the day on which notice was given against a renewal. An empty day takes the record back."""
        entry = {"name": name, "connection": connection, "given_on": given_on, "note": note}
        return (await self._call(ScanServiceStub(self._channel).RecordNotice, pb.RecordNoticeRequest, **entry)).contract

    async def compare(self, old: str | pb.DocumentToScan, new: str | pb.DocumentToScan) -> pb.CompareDocumentsResponse:
        """Lists the clauses in which two stored documents differ."""
        rpc = ScanServiceStub(self._channel).CompareDocuments
        return await self._call(rpc, pb.CompareDocumentsRequest, old=_named(old), new=_named(new))

    async def export_review(
        self, format: str, scan_ids: Sequence[str] = (), query: pb.RegisterQuery | None = None
    ) -> bytes:
        """A file: "csv", "html" or "matrix" of scans, "redline" of one, or "register" or "calendar" of a query."""
        with translated(self.address):
            request = pb.ExportReviewRequest(format=format, scan_ids=scan_ids, query=query)
            pieces = ScanServiceStub(self._channel).ExportReview(request, metadata=self._headers)
            return b"".join([piece.data async for piece in pieces])


def _named(document: str | pb.DocumentToScan) -> pb.DocumentToScan:
    return pb.DocumentToScan(name=document) if isinstance(document, str) else document
