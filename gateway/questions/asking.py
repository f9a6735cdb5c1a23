"""Takes a question or a search through a pipeline: the one path for every client."""

from dataclasses import replace
from functools import partial

from citebus.catalog.keys import Caller, require
from citebus.errors import InvalidInputError
from citebus.v1.answering_pb2 import Lookup
from citebus.v1.artifacts_pb2 import FOCUS_BASIS_CHOSEN, Answer, Focus, FocusedDocument
from citebus.v1.flags_pb2 import Flags
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.playbooks_pb2 import Playbook
from citebus.v1.query_pb2 import AskResult, RunInfo, RunOptions

from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshots
from ..evidence.search_state import SearchState
from ..planning.built_in import DEFAULT
from ..planning.compiler import for_search
from ..planning.expansion import is_research
from ..planning.plan import Plan
from ..review.one_scan import party_in
from ..runs.executor import Execution
from ..runs.journal import Send
from ..runs.lifecycle import Lifecycle, Work
from ..runs.passes import Pass, time_limit
from ..runs.run import Run, RunStart
from . import requests
from .orchestrator import Orchestrator, inputs_for
from .requests import Beginning
from .scanning import attachments_to_scan, playbook_to_scan_with
from .searches import Searches


class Questions:
    def __init__(self, lifecycle: Lifecycle, snapshots: Snapshots) -> None:
        self._lifecycle = lifecycle
        self._snapshots = snapshots

    async def run(self, question: str, options: RunOptions, caller: Caller, send: Send, *, search: bool) -> AskResult:
        """A search, and a mode that only retrieves, give hits in place of an answer."""
        beginning = await self._begin(question, options, caller, search)
        flags, run = await self._lifecycle.run(_Question(beginning, caller, search), send)
        outcome, journal = run.outcome, run.journal
        return AskResult(
            answer=outcome.answer,
            answered=outcome.answered,
            citations=outcome.citations,
            warnings=journal.warnings,
            partial=journal.partial,
            trace_id=run.trace_id,
            stages=journal.endings,
            run=run.info,
            final_prompt=run.final_prompt if run.start.is_test else None,
            hits=() if beginning.answering else run.ledger.frozen.values(),
            scans=flags.scans,
            focus=outcome.focus if outcome.HasField("focus") else None,
            tally=outcome.tally if outcome.HasField("tally") else None,
        )

    async def work(self, question: str, options: RunOptions, caller: Caller) -> Work[Flags]:
        """For a long run that asks questions as parts of itself. Such a question scans nothing."""
        beginning = await self._begin(question, options, caller, search=False)
        return _Question(replace(beginning, may_scan=False), caller, search=False)

    async def _begin(self, question: str, options: RunOptions, caller: Caller, search: bool) -> Beginning:
        facilities = self._lifecycle.facilities
        requests.check(question, options, facilities.host.settings.limits)
        if options.draft:
            require(caller, ROLE_ADMIN, "run a draft")
        author = Author(caller.actor, facilities.registry.types, facilities.host.settings)
        arguments = question, options, caller, self._snapshots, author, not search
        if options.draft or options.conversation_id or options.history:
            start = await facilities.catalog.read(requests.begin, *arguments)
        else:
            name = requests.begin, options.SerializeToString(), caller.scope.SerializeToString(), search
            start = replace(await facilities.catalog.remembered(name, requests.begin, *arguments), question=question)
        if is_research(start.pipeline, start.snapshot.types):
            raise InvalidInputError(f"The pipeline {start.pipeline.name!r} writes reports. Use `citebus research`.")
        return start


class _Question:
    """The work of one question. Its result is what it flagged, if it scanned anything."""

    def __init__(self, beginning: Beginning, caller: Caller, search: bool) -> None:
        self._beginning = beginning
        self._first_search: SearchState | None = None
        options, mode, snapshot = beginning.options, beginning.mode, beginning.snapshot
        info = RunInfo(
            kind="search" if search else "question",
            revision=snapshot.revision.info.number,
            draft=options.draft,
            layout=snapshot.layout if beginning.pipeline.name == DEFAULT else "",
            pipeline=beginning.pipeline.name,
            mode=mode.name,
            conversation_id=options.conversation_id,
        )
        self.start = RunStart(
            caller=caller,
            question=beginning.question,
            info=info,
            scope=beginning.scope,
            generation=beginning.generation,
            is_test=options.test or options.draft,
            is_turn=bool(options.conversation_id) and not search,
            prompts=snapshot.prompts(mode),
            llm_calls=mode.budget.llm_calls,
            reserved_llm_calls=1 if beginning.answering else 0,
            evidence_tokens=mode.budget.evidence_tokens or None,
            history_sources=beginning.history_sources,
            may_scan=beginning.may_scan,
        )

    async def plan(self, run: Run) -> Pass:
        beginning = self._beginning
        run.ledger.party = party_in(beginning.options)
        searches = Searches(beginning, run)
        plan, state = await searches.prepare()
        self._first_search = state
        if not beginning.answering:
            plan = for_search(plan)
        return Pass(
            plan=plan,
            inputs=[*inputs_for(beginning.question, beginning.history), *attachments_to_scan(beginning, run)],
            state=state,
            late_inputs={Playbook: partial(playbook_to_scan_with, beginning, run)},
            gather=Orchestrator(searches, state).gather,
            seconds=self._time_limit(run, plan, state),
        )

    def _time_limit(self, run: Run, plan: Plan, state: SearchState) -> float:
        mode, one_pass = self._beginning.mode, time_limit(run, plan, state)
        if mode.policy == "deep":
            return one_pass + (mode.budget.seconds or one_pass * mode.budget.steps)
        return min(one_pass, mode.budget.seconds or one_pass)

    async def finish(self, run: Run, execution: Execution) -> Flags:
        outcome, flags = run.outcome, execution.last(Flags) or Flags()
        if focus := self._focus(flags):
            outcome.focus.CopyFrom(focus)
        lookup = execution.last(Lookup) or Lookup()
        if lookup.HasField("tally"):
            outcome.tally.CopyFrom(lookup.tally)
        elif lookup.HasField("page"):
            outcome.tally.CopyFrom(lookup.page)
        if answer := execution.last(Answer):
            outcome.answer, outcome.answered = answer.text, answer.answered
            outcome.citations.extend(answer.citations)
            run.cut_short = answer.cut_short
            run.final_prompt = answer.final_prompt
        elif self._beginning.answering:
            raise InvalidInputError("No stage of the pipeline that writes an answer is switched on.")
        return flags

    def _focus(self, flags: Flags) -> Focus | None:
        """A turn that only scans is about what it scanned. A greeting is about nothing."""
        if self._first_search and self._first_search.subject.focus.question:
            return self._first_search.subject.focus
        scanned = [
            FocusedDocument(id=each.document_id, name=each.document, connection=each.connection) for each in flags.scans
        ]
        return Focus(basis=FOCUS_BASIS_CHOSEN, documents=scanned, total=len(scanned)) if scanned else None
