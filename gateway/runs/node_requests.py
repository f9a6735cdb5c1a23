"""Answers a node that asks for a document."""

from citebus.bus.calling import Send
from citebus.catalog import reading
from citebus.v1.endpoints_pb2 import RunDocumentRequest
from citebus.v1.node_pb2 import Scope

from .lifecycle import Lifecycle


async def read_document(lifecycle: Lifecycle, body: bytes, _: Send) -> bytes:
    """The scope is the one that the gateway holds for the run, and not one that the node sends."""
    request = RunDocumentRequest.FromString(body)
    run = lifecycle.running(request.run_id)
    if request.document_id in run.ledger.to_scan:
        scope = run.ledger.scope
    else:
        scope = run.latest_search.scope if run.latest_search else Scope()
    document = await run.ledger.read(reading.read_text, scope, request.document_id)
    run.ledger.sources.add(request.document_id)
    return document.SerializeToString()
