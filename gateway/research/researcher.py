"""A long run that takes a topic through a research pipeline, and stores the report."""

from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import reports
from citebus.catalog.keys import Caller
from citebus.errors import CitebusError, InvalidInputError, NotFoundError, SetupError
from citebus.formats.definitions import plain
from citebus.v1.artifacts_pb2 import Question
from citebus.v1.node_pb2 import Scope
from citebus.v1.papers_pb2 import Brief, Caveats, Exports, Publication
from citebus.v1.query_pb2 import RunInfo, RunOptions
from citebus.v1.research_pb2 import StoredResearchRequest
from citebus.v1.research_settings_pb2 import DeduplicationSettings
from citebus.v1.settings_pb2 import PipelineLimits

from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshots
from ..evidence.search_state import SearchState
from ..questions import requests
from ..runs.attempts import Attempt
from ..runs.executor import Execution
from ..runs.lifecycle import Lifecycle
from ..runs.passes import Pass
from ..runs.run import Run, RunStart
from .planning import DEFAULT_RESEARCH, ResearchPlan, plan_research

KIND = "research"
WITHHELD = "A document that the report drew on is no longer available to you. Run it again."


@dataclass(frozen=True)
class Research:
    """An attempt that takes the run over starts again from the topic, since the stages store nothing."""

    lifecycle: Lifecycle
    start: RunStart
    planned: ResearchPlan
    limits: PipelineLimits
    asked: StoredResearchRequest
    total = 0

    async def perform(self, attempt: Attempt) -> None:
        await self.lifecycle.carry_out(self, attempt.run)

    async def plan(self, run: Run) -> Pass:
        async def caveats(_: Execution) -> Caveats:
            return Caveats(warnings=run.journal.warnings, partial=run.journal.partial)

        topic = self.start.question
        brief = Brief(topic=topic, subject=topic, choices=self.asked.choices)
        inputs = Question(text=topic), brief, self.asked.files, self.planned.shared
        state = SearchState(run.ledger, self.start.scope, self.limits, 0)
        return Pass(self.planned.steps, inputs, state, late_inputs={Caveats: caveats})

    async def finish(self, run: Run, execution: Execution) -> None:
        publication = execution.last(Publication)
        if publication is None:
            raise CitebusError(f"No stage wrote a report. {' '.join(run.journal.warnings)}".strip())
        publication.files.extend((execution.last(Exports) or Exports()).files)
        stored = await run.facilities.catalog.write(
            reports.store, self.start.caller, run.id, self.asked, publication, run.ledger.sources
        )
        if stored.withheld:
            raise NotFoundError(WITHHELD)
        run.outcome.answer = f"It wrote a report: `citebus reports show {run.id}`."


@dataclass(frozen=True)
class ResearchKind:
    lifecycle: Lifecycle
    snapshots: Snapshots
    name = KIND
    services = "research", "dense"

    async def prepare(self, request: bytes, caller: Caller) -> Research:
        stored, facilities = StoredResearchRequest.FromString(request), self.lifecycle.facilities
        asked, settings = stored.request, facilities.host.settings
        topic = asked.topic = " ".join(asked.topic.split())
        options = RunOptions(pipeline=asked.pipeline or DEFAULT_RESEARCH, connections=asked.connections)
        try:
            requests.check(topic, options, settings.limits)
        except InvalidInputError as error:
            raise InvalidInputError(str(error).replace("The question", "The topic")) from None
        author = Author(caller.actor, facilities.registry.types, settings)
        begun = await facilities.catalog.read(requests.begin, topic, options, caller, self.snapshots, author)
        planned = plan_research(begun.pipeline, begun.snapshot.types, plain(asked.config), asked.providers, settings)
        if planned.llm_mode == "on" and facilities.registry.llm_seconds.get("research") == 0:
            raise SetupError("llm_mode is on, but the research service has no LLM (CITEBUS_LLM__BASE_URL).")
        limits = begun.pipeline.limits
        start = RunStart(
            caller=caller,
            question=topic,
            info=RunInfo(
                kind=KIND, revision=begun.snapshot.revision.info.number, pipeline=begun.pipeline.name, steps=1
            ),
            scope=Scope(connection_ids=[each for each in begun.scope.connection_ids if each not in caller.for_review]),
            generation=begun.generation,
            llm_calls=0 if planned.llm_mode == "off" else limits.llm_calls,
        )
        return Research(self.lifecycle, start, planned, limits, stored)

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """Its stages stop with it."""


def dedupe_settings(db: Connection, snapshots: Snapshots) -> DeduplicationSettings:
    """As the research pipeline has them."""
    pipelines = (each for each in snapshots.current(db).revision.resolved if each.name == DEFAULT_RESEARCH)
    own = [node for each in pipelines for node in each.nodes if node.type == "research.deduplication"]
    return DeduplicationSettings(**plain(own[0].settings) if own else {})
