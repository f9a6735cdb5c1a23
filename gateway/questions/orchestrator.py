"""Runs a mode: one pass through a pipeline and, for a deep one, further steps before the answer."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from google.protobuf.message import Message

from citebus.catalog import reading
from citebus.catalog.reading import key_of
from citebus.errors import AuthenticationError, CitebusError, ClientGoneError, DeadlineError
from citebus.v1.answering_pb2 import Lookup, Tally
from citebus.v1.artifacts_pb2 import (
    FOCUS_BASIS_CHOSEN,
    Action,
    Agenda,
    Answer,
    Evidence,
    Finding,
    Focus,
    FocusedDocument,
    History,
    Queries,
    Question,
    StepTaken,
    Turn,
)
from citebus.v1.flags_pb2 import Flags
from citebus.v1.query_pb2 import AskResponse
from citebus.v1.settings_pb2 import EvidenceSettings

from ..evidence.search_state import SearchState
from ..nodes.direct_tools import DIRECT_TOOLS, MOST_CHUNKS
from ..planning.built_in import built_in_types
from ..planning.compiler import for_search
from ..planning.expansion import retrieval_tools
from ..planning.plan import EVIDENCE, Edge, Plan, Step
from ..runs.executor import Execution
from ..runs.node_calls import Calls
from .passes import Passes

NEXT_ACTION = "orchestrator"


class Orchestrator:
    def __init__(self, passes: Passes) -> None:
        self.steps: list[StepTaken] = []
        # The part of the budget that ended the steps.
        self.budget_spent = ""
        self.flags = Flags()
        # What the question was about, and the counts of its list, where it has those.
        self.focus: Focus | None = None
        self.tally: Tally | None = None
        self._passes = passes
        self._mode, self._ledger, self._journal = passes.start.mode, passes.ledger, passes.journal
        self._findings: dict[str, Finding] = {}

    async def run(self, *, evidence_only: bool) -> Answer | None:
        start, budget, is_deep = self._passes.start, self._mode.budget, self._mode.policy == "deep"
        plan, calls = await self._passes.prepare()
        plan = for_search(plan) if evidence_only else plan

        async def gather(found: Evidence) -> Evidence:
            question = (execution.last(Queries) or Queries()).restated or start.question
            self._note(Action(kind="search", query=question), found)
            if is_deep and not calls.state.subject.is_missing:
                await self._go_deep(question, calls)
            await self._warn_if_nothing_to_search(calls)
            evidence = self._evidence(question)
            await self._journal.send(AskResponse(evidence=evidence))
            return evidence

        execution = Execution(plan, calls.invoke, self._journal, self._passes.context.host.bus.tracer, gather)
        seconds = calls.watchdog(plan)
        if is_deep:
            seconds += budget.seconds or seconds * budget.steps
        elif budget.seconds:
            seconds = min(seconds, budget.seconds)
        await _watched(execution, [*_inputs(start.question, start.history), *(start.scanning or ())], seconds)
        self.flags = execution.last(Flags) or Flags()
        self.focus = _focus_of(calls, self.flags)
        if (lookup := execution.last(Lookup)) and (lookup.HasField("tally") or lookup.HasField("page")):
            self.tally = lookup.tally if lookup.HasField("tally") else lookup.page
        return execution.last(Answer)

    async def _go_deep(self, question: str, first: Calls) -> None:
        seconds = self._mode.budget.seconds
        try:
            async with asyncio.timeout(seconds - (time.perf_counter() - self._journal.started) if seconds else None):
                while not (spent := self._spent()) and await self._step(question, first):
                    pass
        except TimeoutError:
            spent = "seconds"
        if spent:
            self.budget_spent = spent
            self._journal.warn(f"The search ended when the mode's budget of {spent.replace('_', ' ')} was spent.")
        await self._journal.stop_unfinished("It was stopped.")
        await self._ledger.recheck()

    def _spent(self) -> str:
        context = self._passes.context
        if len(self.steps) >= self._mode.budget.steps:
            return "steps"
        if context.llm_calls and context.spare_llm_calls <= 0:
            return "llm_calls"
        return "evidence_tokens" if self._ledger.full else ""

    async def _step(self, question: str, first: Calls) -> bool:
        """False when there is to be no other. A step that fails ends the search, and not the run."""
        self._journal.step = len(self.steps) + 1
        agenda = self._agenda()
        calls = Calls(
            first.context, SearchState(self._ledger, first.state.whole_scope, first.state.limits, MOST_CHUNKS)
        )
        try:
            choosing = {NEXT_ACTION: Step(NEXT_ACTION, built_in_types()["planner.next_action"])}
            inputs = Question(text=question), self._ledger.evidence, agenda
            action = (await self._execute(choosing, calls, inputs)).last(Action) or Action(kind="finalise")
            if action.kind == "finalise":
                return False
            if refusal := _refusal(action, agenda, self._passes.context.host.settings.limits.question_characters):
                self.steps.append(StepTaken(action=action, observation=refusal))
            elif action.kind == "search":
                plan, calls = await self._passes.prepare(action.capability)
                done = await self._execute(for_search(plan), calls, _inputs(action.query, _after(question, first)))
                self._note(action, done.last(Evidence))
                if action.part:
                    self._findings[action.query].focus.CopyFrom(calls.state.subject.focus)
            else:
                done = await self._execute(self._reading(action.kind), calls, [action])
                self._note(action, done.last(Evidence), done.last(StepTaken))
        except (AuthenticationError, ClientGoneError):
            raise
        except CitebusError as error:
            self._journal.warn(f"The search ended early. {error}")
            self._journal.partial = True
            return False
        return True

    def _agenda(self) -> Agenda:
        tools = retrieval_tools(self._passes.start.pipeline)
        capabilities = {name: tool.description or "another retrieval tool" for name, tool in tools.items() if name}
        return Agenda(steps=self.steps, capabilities=capabilities, tools=self._mode.tools)

    def _reading(self, tool: str) -> Plan:
        start = self._passes.start
        freezing = start.snapshot.plan(start.pipeline)[EVIDENCE].overridden(EvidenceSettings(top_k=MOST_CHUNKS))
        after = replace(freezing, incoming=(Edge(tool, EVIDENCE),), ancestors=frozenset([tool]))
        return {tool: Step(tool, DIRECT_TOOLS[tool]), EVIDENCE: after}

    async def _execute(self, plan: Plan, calls: Calls, inputs: Sequence[Message]) -> Execution:
        execution = Execution(plan, calls.invoke, self._journal, self._passes.context.host.bus.tracer)
        await _watched(execution, inputs, calls.watchdog(plan))
        return execution

    def _note(self, action: Action, found: Evidence | None, taken: StepTaken | None = None) -> None:
        passages = found.passages if found else []
        relevance = max((each.scores["rerank"] for each in passages if "rerank" in each.scores), default=None)
        self.steps.append(StepTaken(action=action, found=[each.ref for each in passages], relevance=relevance))
        self.steps[-1].observation = taken.observation if taken else ""
        if action.part:
            self._findings.setdefault(action.query, Finding(question=action.query)).passages.extend(passages)

    def _evidence(self, question: str) -> Evidence:
        evidence = self._ledger.evidence
        # With a part left unsearched, the findings would pass for the whole question.
        if self._findings and not (self.budget_spent and len(self._findings) == 1):
            for finding in self._findings.values():
                passages = {key_of(each.ref): each for each in finding.passages}
                kept = [each for key, each in passages.items() if key in self._ledger.frozen]
                evidence.findings.add(question=finding.question, passages=kept, focus=finding.focus)
        elif question != self._passes.start.question:
            evidence.findings.add(question=question, passages=evidence.passages)
        return evidence

    async def _warn_if_nothing_to_search(self, calls: Calls) -> None:
        if self._ledger.frozen or calls.state.issued:
            return
        if not await self._ledger.read(reading.any_ready, self._ledger.scope):
            self._journal.warn("There are no documents to search yet. Add some with `citebus ingest PATH`.")
        elif not self._passes.start.generation:
            self._journal.warn("The indexes are not built yet. `citebus reindex` builds them, or waits until they are.")
            self._journal.partial = True
        elif not await self._ledger.read(reading.any_ready, calls.state.whole_scope):
            self._journal.warn("None of the documents that this pipeline searches is available.")


def _inputs(question: str, history: History) -> list[Message]:
    return [Question(text=question), Queries(semantic=[question], keyword=[question]), history]


def _after(question: str, first: Calls) -> History:
    """A further search follows up the first, so "…and what law governs it?" stays with the document."""
    return History(turns=[Turn(question=question, focus=first.state.subject.focus)])


def _focus_of(calls: Calls, flags: Flags) -> Focus | None:
    """A turn that only scans is about what it scanned. A greeting is about nothing."""
    if (focus := calls.state.subject.focus).question:
        return focus
    scanned = [
        FocusedDocument(id=each.document_id, name=each.document, connection=each.connection) for each in flags.scans
    ]
    return Focus(basis=FOCUS_BASIS_CHOSEN, documents=scanned, total=len(scanned)) if scanned else None


async def _watched(execution: Execution, inputs: Sequence[Message], seconds: float) -> None:
    try:
        async with asyncio.timeout(seconds):
            await execution.run(inputs)
    except TimeoutError:
        raise DeadlineError(f"The run was stopped after {seconds:g} seconds, which is its limit.") from None


def _refusal(action: Action, agenda: Agenda, longest_query: int) -> str:
    if action.kind not in ("search", *agenda.tools):
        return "Refused: this mode has no such action."
    if action.kind == "search" and action.capability not in ("", *agenda.capabilities):
        return "Refused: the pipeline has no such capability."
    if action.kind == "search" and not (any(map(str.isalnum, action.query)) and len(action.query) <= longest_query):
        return "Refused: a search needs a query."
    if any(step.action == action for step in agenda.steps):
        return "Refused: it has been done already."
    return ""
