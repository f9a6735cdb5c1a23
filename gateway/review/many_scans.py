"""A long run that scans many documents. The catalog notes each one as it is finished."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import playbooks, reading, run_documents, scans
from citebus.catalog.keys import Caller
from citebus.contracts.playbooks import DEFAULT
from citebus.errors import AuthenticationError, CitebusError, InvalidInputError, NotFoundError
from citebus.runtime.tasks import together
from citebus.v1.playbooks_pb2 import Playbook
from citebus.v1.query_pb2 import RunInfo
from citebus.v1.scan_pb2 import ScanDocumentsRequest

from ..runs.attempts import Attempt
from ..runs.lifecycle import Lifecycle
from ..runs.parts import as_part
from ..runs.run import RunStart
from .one_scan import KIND, OneScan, party_in, playbook_for

MOST_DOCUMENTS = 10_000
DOCUMENTS_AT_ONCE = 4


@dataclass(frozen=True)
class ManyScans:
    lifecycle: Lifecycle
    caller: Caller
    playbook: Playbook
    total: int
    party: str | None

    @property
    def start(self) -> RunStart:
        documents = "1 document" if self.total == 1 else f"{self.total:,} documents"
        question = f"Scan {documents} with the playbook {self.playbook.name}"
        return RunStart(self.caller, question, RunInfo(kind=KIND, steps=1), self.caller.scope)

    async def perform(self, attempt: Attempt) -> None:
        run, catalog = attempt.run, self.lifecycle.facilities.catalog
        await self._report(attempt)
        remaining = iter(await catalog.read(run_documents.unfinished, run.id))
        await together(self._scan_each(remaining, attempt) for _ in range(DOCUMENTS_AT_ONCE))
        scanned = await catalog.read(run_documents.count_scanned, run.id)
        run.outcome.answer = f"It scanned {scanned:,} of {self.total:,}."
        if scanned < self.total:
            run.journal.warn(f"{self.total - scanned:,} of {self.total:,} could not be scanned.")
            run.journal.partial = True

    async def _scan_each(self, remaining: Iterator[str], attempt: Attempt) -> None:
        catalog, run_id = self.lifecycle.facilities.catalog, attempt.run.id
        for document_id in remaining:
            work = OneScan(self.caller, self.playbook, document_id, party=self.party)
            try:
                scan, _ = await as_part(self.lifecycle, work, attempt)
            except AuthenticationError:
                raise
            except CitebusError as error:
                await catalog.write(run_documents.finish, run_id, document_id, error=str(error))
            else:
                await catalog.write(run_documents.finish, run_id, document_id, scan_id=scan.id)
            await self._report(attempt)

    async def _report(self, attempt: Attempt) -> None:
        unfinished = await self.lifecycle.facilities.catalog.read(run_documents.count_unfinished, attempt.run.id)
        attempt.report(done=self.total - unfinished)


@dataclass(frozen=True)
class ManyScansKind:
    lifecycle: Lifecycle
    name = KIND
    services = ("scan",)

    async def prepare(self, request: bytes, caller: Caller) -> ManyScans:
        asked, facilities = ScanDocumentsRequest.FromString(request), self.lifecycle.facilities
        if not asked.documents:
            raise InvalidInputError("Name at least one document to scan.")
        if len(asked.documents) > MOST_DOCUMENTS:
            raise InvalidInputError(f"One run scans {MOST_DOCUMENTS:,} documents at most.")
        playbook = await facilities.catalog.read(playbook_for, asked, caller, facilities.host.settings)
        return ManyScans(self.lifecycle, caller, playbook, len(asked.documents), party_in(asked))

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """The scans that are finished stay."""


def name_scanned(db: Connection, request: ScanDocumentsRequest, caller: Caller) -> None:
    """Fills in the documents of a rescan, so that a gateway which takes the run over has the same ones."""
    if request.documents or request.playbook_source:
        raise InvalidInputError("A rescan names a stored playbook, and no documents.")
    playbook = playbooks.newest(db, request.playbook or DEFAULT).playbook.name
    for name, connection in scans.names(db, caller.scope, playbook, MOST_DOCUMENTS + 1):
        request.documents.add(name=name, connection=connection)
    if not request.documents:
        raise NotFoundError(f"No document has been scanned with the playbook {playbook}.")


def find_documents(db: Connection, request: ScanDocumentsRequest, caller: Caller) -> list[tuple[str | None, str]]:
    """Gives for each name the document's id, or None and why there is none."""
    found: list[tuple[str | None, str]] = []
    for named in request.documents[:MOST_DOCUMENTS]:
        try:
            found.append((reading.find_document(db, caller.scope, named.name, named.connection).id, ""))
        except (NotFoundError, InvalidInputError) as error:
            found.append((None, str(error)))
    return found
