"""Checks what a node says that a scan found, stores it, and freezes the flagged clauses for citing."""

from collections.abc import Iterator
from copy import deepcopy

from sqlalchemy import Connection

from citebus.catalog import flags, reading, scan_memory, scans
from citebus.errors import ConflictError, InvalidInputError, NotFoundError
from citebus.v1.artifacts_pb2 import ChunkRef, Passage
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.flags_pb2 import Fact, Flag, Flags, Scan

from .ledger import Ledger


async def check_and_store(claimed: Flags, ledger: Ledger) -> Flags:
    kept = await ledger.catalog.write(_check_and_store, claimed, ledger)
    ledger.admit(kept.passages)
    ledger.sources.update(scan.document_id for scan in kept.scans)
    return kept


def _check_and_store(db: Connection, claimed: Flags, ledger: Ledger) -> Flags:
    scope, kept = ledger.still_allowed(db, ledger.scope), Flags()
    for scan in claimed.scans:
        if scan.document_id not in ledger.to_scan:
            raise NotFoundError("There is no such document.")
        document = reading.read_text(db, scope, scan.document_id)
        if document.version_id != scan.version_id:
            raise ConflictError(f"{document.name} was replaced while it was scanned. Scan it again.")
        if any(document.text[start:end] != quote for start, end, quote in _quotes(scan)):
            raise InvalidInputError(
                f"The scan of {document.name} is refused: it quotes what the document does not say."
            )
        new = deepcopy(scan)
        scans.store(db, new)
        scan_memory.add_opinions(db, scan.version_id, scan.opinions)
        if ledger.party is not None:
            scan_memory.set_party(db, scan.document_id, ledger.party)
        stored = scans.find(db, scope, new.id)
        kept.scans.append(stored)
        del kept.scans[-1].clauses[:]
        kept.passages.extend(_passage(db, stored, document, flag) for flag in stored.flags if flag.clause_text)
    return kept


def _quotes(scan: Scan) -> Iterator[tuple[int, int, str]]:
    yield from ((each.start, each.end, each.text) for each in scan.clauses)
    yield from ((each.start, each.end, each.clause_text) for each in scan.flags)
    yield from ((each.start, each.end, each.quote) for _, each in scan.terms.ListFields() if isinstance(each, Fact))


def _passage(db: Connection, scan: Scan, document: RunDocument, flag: Flag) -> Passage:
    version_id, ordinal = flags.chunk_at(db, scan.version_id, flag.start)
    return Passage(
        ref=ChunkRef(version_id=version_id, ordinal=ordinal),
        document_id=scan.document_id,
        document=scan.document,
        connection=scan.connection,
        section=flag.section,
        start=flag.start,
        end=flag.end,
        text=flag.clause_text,
        pages=[page for page in document.pages if page.end > flag.start and page.start < flag.end],
    )
