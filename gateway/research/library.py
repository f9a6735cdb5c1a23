"""Searches the caller's documents for the library provider: with the usual nodes, and under the run's scope."""

from contextlib import suppress

from citebus.bus.calling import Send
from citebus.catalog import reading
from citebus.errors import NotFoundError
from citebus.formats import metadata
from citebus.formats.definitions import struct
from citebus.v1.artifacts_pb2 import Candidates, Queries, Question
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode
from citebus.v1.papers_pb2 import LibraryDocuments, LibrarySearch
from citebus.v1.settings_pb2 import PipelineLimits

from ..evidence.search_state import SearchState
from ..planning.built_in import built_in_types
from ..planning.compiler import compile_pipeline
from ..planning.expansion import RETRIEVE
from ..planning.plan import EVIDENCE
from ..runs.journal import Journal, discard
from ..runs.lifecycle import Lifecycle
from ..runs.passes import Pass, execute
from ..runs.run import Run
from .researcher import KIND

OPENING_CHARACTERS = 8000
_SETTINGS = {"use_rerank": False, "per_document": {"most": 1}}
_SEARCH = Pipeline(nodes=[PipelineNode(id="library", type=RETRIEVE.name, settings=struct(_SETTINGS))])


async def search_library(lifecycle: Lifecycle, body: bytes, _: Send) -> bytes:
    """The scope is the one that the gateway holds for the run, and not one that the node sends."""
    request = LibrarySearch.FromString(body)
    run = lifecycle.running(request.run_id)
    if not (request.queries and run.start.info.kind == KIND and run.latest_search):
        raise NotFoundError("There is no such run.")
    return (await _search(request, run, run.latest_search.limits)).SerializeToString()


async def _search(request: LibrarySearch, run: Run, limits: PipelineLimits) -> LibraryDocuments:
    ledger, scope = run.ledger, run.start.scope
    switches = run.facilities.host.settings.pipeline.enabled_stages
    plan = compile_pipeline(_SEARCH, built_in_types(), switches, added_stages=False)
    # No passage is cited, so there is no evidence to freeze.
    plan = {name: step for name, step in plan.items() if name != EVIDENCE}
    queries = request.queries[: limits.query_variants]
    inputs = Question(text=queries[0]), Queries(semantic=queries, keyword=queries)
    # The client hears of the retrieval stage, and not of the nodes inside it.
    journal = Journal(discard)
    execution = await execute(run, Pass(plan, inputs, SearchState(ledger, scope, limits, request.limit)), journal)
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
