"""Takes a topic through a research pipeline, and stores the report."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from citebus.bus.calling import Send
from citebus.catalog import Catalog, reports
from citebus.catalog.keys import Caller
from citebus.catalog.tables import new_ordered_id
from citebus.errors import CitebusError, DeadlineError, InvalidInputError, NotFoundError, SetupError
from citebus.formats.definitions import plain
from citebus.kit import Host
from citebus.monitoring import telemetry
from citebus.runtime.times import timestamp
from citebus.v1.artifacts_pb2 import Question
from citebus.v1.history_pb2 import RunDetails, StoredRun
from citebus.v1.node_pb2 import Run
from citebus.v1.papers_pb2 import Brief, Caveats, Exports, LibrarySearch, Publication, ReferenceFiles
from citebus.v1.query_pb2 import AskResponse, RunInfo, RunOptions
from citebus.v1.research_pb2 import ResearchRequest, ResearchResponse, ResearchResult
from citebus.v1.research_settings_pb2 import DeduplicationSettings

from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshots
from ..evidence.ledger import Ledger
from ..evidence.search_state import SearchState
from ..planning.registry import Registry
from ..questions import requests
from ..runs.executor import Execution
from ..runs.journal import Journal
from ..runs.node_calls import Calls, RunContext
from ..runs.recorder import Recorder
from . import library
from .planning import DEFAULT_RESEARCH, ResearchPlan, plan_research
from .stages import Stages


class Researcher:
    def __init__(
        self, host: Host, catalog: Catalog, registry: Registry, recorder: Recorder, snapshots: Snapshots
    ) -> None:
        self._host = host
        self._catalog = catalog
        self._registry = registry
        self._recorder = recorder
        self._snapshots = snapshots
        self._running: dict[str, Calls] = {}

    async def run(
        self,
        request: ResearchRequest,
        files: ReferenceFiles,
        caller: Caller,
        send: Callable[[ResearchResponse], Awaitable[None]],
    ) -> ResearchResult:
        async def send_stage(event: AskResponse) -> None:
            await send(ResearchResponse(stage=event.stage))

        topic, journal = " ".join(request.topic.split()), Journal(send_stage)
        plan, calls, info = await self._begin(topic, request, caller)
        sources, error = calls.state.ledger.sources, "The gateway failed."
        self._running[info.id] = calls
        try:
            publication = await self._execute(Stages(plan, calls, journal), topic, files)
            stored = await self._catalog.write(reports.store, caller, info.id, topic, publication, sources)
            error = ""
        except (CitebusError, asyncio.CancelledError) as failure:
            error = str(failure) if isinstance(failure, CitebusError) else "It was cancelled."
            raise
        finally:
            del self._running[info.id]
            info.llm_calls = calls.context.llm_calls
            self._recorder.store(caller.principal_id, _record(info, topic, journal, error), sources, is_turn=False)
        if stored.withheld:
            raise NotFoundError("A document that the report drew on is no longer available to you. Run it again.")
        return ResearchResult(
            info=stored,
            report=publication.report,
            warnings=journal.warnings,
            partial=journal.partial,
            trace_id=telemetry.trace_id(),
            stages=journal.endings,
            run=info,
        )

    async def _begin(self, topic: str, request: ResearchRequest, caller: Caller) -> tuple[ResearchPlan, Calls, RunInfo]:
        settings = self._host.settings
        options = RunOptions(pipeline=request.pipeline or DEFAULT_RESEARCH, connections=request.connections)
        try:
            requests.check(topic, options, settings.limits)
        except InvalidInputError as error:
            raise InvalidInputError(str(error).replace("The question", "The topic")) from None
        author = Author(caller.actor, self._registry.types, settings)
        start = await self._catalog.read(requests.begin, topic, options, caller, self._snapshots, author)
        plan = plan_research(start.pipeline, start.snapshot.types, plain(request.config), request.providers, settings)
        if plan.llm_mode == "on" and self._registry.llm_seconds.get("research") == 0:
            raise SetupError("llm_mode is on, but the research service has no LLM (CITEBUS_LLM__BASE_URL).")
        limits = start.pipeline.limits
        run = Run(id=new_ordered_id(), gateway=self._host.bus.replica, generation=start.generation)
        context = RunContext(self._host, self._registry, run, (), limits.llm_calls * (plan.llm_mode != "off"), 0)
        start.scope.connection_ids[:] = [each for each in start.scope.connection_ids if each not in caller.for_review]
        ledger = Ledger(self._catalog, caller, start.scope, "", None)
        info = RunInfo(id=run.id, revision=start.snapshot.revision.info.number, pipeline=start.pipeline.name, steps=1)
        return plan, Calls(context, SearchState(ledger, start.scope, limits, 0)), info

    async def _execute(self, stages: Stages, topic: str, files: ReferenceFiles) -> Publication:
        plan = stages.plan
        execution = Execution(plan.steps, stages.invoke, stages.journal, self._host.bus.tracer)
        inputs = Question(text=topic), Brief(topic=topic, subject=topic), files, plan.shared, Caveats()
        seconds = stages.calls.watchdog(plan.steps)
        try:
            async with asyncio.timeout(seconds):
                await execution.run(inputs)
        except TimeoutError:
            raise DeadlineError(f"The research was stopped after {seconds:g} seconds, which is its limit.") from None
        if (publication := execution.last(Publication)) is None:
            raise CitebusError(f"No stage wrote a report. {' '.join(stages.journal.warnings)}".strip())
        publication.files.extend((execution.last(Exports) or Exports()).files)
        return publication

    async def dedupe_settings(self) -> DeduplicationSettings:
        """As the research pipeline has them."""
        snapshot = await self._catalog.read(self._snapshots.current)
        pipelines = (each for each in snapshot.revision.resolved if each.name == DEFAULT_RESEARCH)
        own = [node for each in pipelines for node in each.nodes if node.type == "research.deduplication"]
        return DeduplicationSettings(**plain(own[0].settings) if own else {})

    async def search_library(self, body: bytes, _: Send) -> bytes:
        """A node's request. The scope is the one kept here, not one that the node sends."""
        request = LibrarySearch.FromString(body)
        if not (request.queries and (calls := self._running.get(request.run_id))):
            raise NotFoundError("There is no such run.")
        return (await library.search(request, calls)).SerializeToString()


def _record(info: RunInfo, topic: str, journal: Journal, error: str) -> StoredRun:
    return StoredRun(
        info=info,
        created_at=timestamp(time.time()),
        question=topic,
        answer="" if error else f"It wrote a report: `citebus reports show {info.id}`.",
        warnings=journal.warnings,
        partial=journal.partial,
        error=error,
        trace_id=telemetry.trace_id(),
        details=RunDetails(events=journal.events),
    )
