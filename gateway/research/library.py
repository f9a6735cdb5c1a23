"""Searches the caller's documents for the library provider: with the usual nodes, and under the run's scope."""

from contextlib import suppress

from citebus.catalog import reading
from citebus.errors import NotFoundError
from citebus.formats import metadata
from citebus.formats.definitions import struct
from citebus.v1.artifacts_pb2 import Candidates, Queries, Question
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode
from citebus.v1.papers_pb2 import LibraryDocuments, LibrarySearch
from citebus.v1.query_pb2 import AskResponse

from ..evidence.search_state import SearchState
from ..planning.built_in import built_in_types
from ..planning.compiler import compile_pipeline
from ..planning.expansion import RETRIEVE
from ..planning.plan import EVIDENCE
from ..runs.executor import Execution
from ..runs.journal import Journal
from ..runs.node_calls import Calls

OPENING_CHARACTERS = 8000
_SETTINGS = {"use_rerank": False, "per_document": {"most": 1}}
_SEARCH = Pipeline(nodes=[PipelineNode(id="library", type=RETRIEVE.name, settings=struct(_SETTINGS))])


async def search(request: LibrarySearch, of_run: Calls) -> LibraryDocuments:
    context, ledger, scope = of_run.context, of_run.state.ledger, of_run.state.scope
    plan = compile_pipeline(
        _SEARCH, built_in_types(), context.host.settings.pipeline.enabled_stages, added_stages=False
    )
    # No passage is cited, so there is no evidence to freeze.
    plan = {name: step for name, step in plan.items() if name != EVIDENCE}
    calls, journal = Calls(context, SearchState(ledger, scope, of_run.state.limits, request.limit)), Journal(_discard)
    execution = Execution(plan, calls.invoke, journal, context.host.bus.tracer)
    queries = request.queries[: of_run.state.limits.query_variants]
    await execution.run([Question(text=queries[0]), Queries(semantic=queries, keyword=queries)])
    found = LibraryDocuments(warnings=journal.warnings)
    passages = (execution.last(Candidates) or Candidates()).passages
    for document_id, passage in list({each.document_id: each for each in passages}.items())[: request.limit]:
        with suppress(NotFoundError):
            document = await ledger.read(reading.read_text, scope, document_id)
            ledger.sources.add(document_id)
            found.documents.add(
                id=document_id,
                name=document.name,
                title=passage.title,
                opening=document.text[:OPENING_CHARACTERS],
                metadata={key: str(value) for key, value in metadata.unpack(passage.metadata).items()},
            )
    return found


async def _discard(_: AskResponse) -> None:
    """The client hears of the retrieval stage, and not of the nodes inside it."""
