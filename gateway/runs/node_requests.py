"""Answers a node that asks for a document."""

from sqlalchemy import Connection

from citebus.bus.calling import Send
from citebus.catalog import reading, scan_memory
from citebus.v1.endpoints_pb2 import RunDocument, RunDocumentRequest
from citebus.v1.node_pb2 import Scope

from .lifecycle import Lifecycle
from .run import Run


async def read_document(lifecycle: Lifecycle, body: bytes, _: Send) -> bytes:
    """The scope is the one that the gateway holds for the run, and not one that the node sends."""
    request = RunDocumentRequest.FromString(body)
    run = lifecycle.running(request.run_id)
    if request.document_id in run.ledger.to_scan:
        document = await run.ledger.read(_to_scan, run.ledger.scope, request.document_id, run)
    else:
        scope = run.latest_search.scope if run.latest_search else Scope()
        document = await run.ledger.read(reading.read_text, scope, request.document_id)
    run.ledger.sources.add(request.document_id)
    return document.SerializeToString()


def _to_scan(db: Connection, scope: Scope, document_id: str, run: Run) -> RunDocument:
    document = reading.read_text(db, scope, document_id)
    party = scan_memory.party_of(db, document_id) if run.ledger.party is None else run.ledger.party
    names = (party or run.facilities.host.settings.scan.party).split(";")
    document.our_names.extend(name.strip() for name in names if name.strip())
    document.opinions.extend(scan_memory.opinions_on(db, document.version_id))
    return document
