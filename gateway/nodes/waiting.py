"""The node that stands for the ingest service in a pipeline. That service works from its queue, and not in a run."""

import asyncio

from citebus.catalog import reading
from citebus.errors import InvalidInputError, NotFoundError
from citebus.kit import Context, Service, Stage
from citebus.v1.documents_pb2 import STATE_FAILED, STATE_READY
from citebus.v1.flags_pb2 import Documents
from citebus.v1.node_pb2 import Scope

from ..evidence.search_state import SearchState

POLL_SECONDS = 0.1

waiting = Service("gateway")


@waiting.node(Stage.SCAN, timeout=900)
async def ingest(documents: Documents, state: SearchState, context: Context) -> Documents:
    """Waits until the documents to scan have been read. One that could not be is left out, with a warning."""
    ids = [each for each in documents.ids if each in state.ledger.to_scan]
    scope, told = Scope(connection_ids=state.ledger.scope.connection_ids, document_ids=ids), ""
    state.ledger.sources.update(ids)
    while found := await state.ledger.read(reading.list_documents, scope, ("", ""), len(ids)):
        unfinished = next((each for each in found if each.state not in (STATE_READY, STATE_FAILED)), None)
        if not unfinished:
            break
        progress = f"{unfinished.name}: {unfinished.detail or 'Waiting for the ingest service.'}"
        if progress != told:
            told = progress
            await context.progress(progress)
        await asyncio.sleep(POLL_SECONDS)
    else:
        raise NotFoundError("There is no such document.")
    failures = [f"{each.name} could not be read. {each.error}" for each in found if each.state == STATE_FAILED]
    if len(failures) == len(found):
        raise InvalidInputError(" ".join(failures))
    for failure in failures:
        context.warn(failure, partial=True)
    ready = [each.id for each in found if each.state == STATE_READY]
    return Documents(ids=ready, named=documents.named, playbook=documents.playbook)


INGEST = waiting.nodes["gateway.ingest"].declaration
