"""Gathers a question's evidence: from its first search and, in a deep mode, from further steps before the answer."""

import asyncio
import time
from dataclasses import replace

from google.protobuf.message import Message

from citebus.catalog import reading
from citebus.catalog.reading import key_of
from citebus.errors import AuthenticationError, CitebusError, ClientGoneError
from citebus.v1.artifacts_pb2 import (
    Action,
    Agenda,
    Evidence,
    Finding,
    History,
    Queries,
    Question,
    StepTaken,
    Turn,
)
from citebus.v1.query_pb2 import AskResponse
from citebus.v1.settings_pb2 import EvidenceSettings

from ..evidence.search_state import SearchState
from ..nodes.direct_tools import DIRECT_TOOLS, MOST_CHUNKS
from ..planning.built_in import built_in_types
from ..planning.compiler import for_search
from ..planning.expansion import retrieval_tools
from ..planning.plan import EVIDENCE, Edge, Plan, Step
from ..runs.executor import Execution
from ..runs.passes import Pass, execute
from .searches import Searches

NEXT_ACTION = "orchestrator"


class Orchestrator:
    def __init__(self, searches: Searches, first: SearchState) -> None:
        self._searches = searches
        self._first = first
        self._start, self._run = searches.start, searches.run
        self._mode, self._ledger, self._journal = searches.start.mode, searches.run.ledger, searches.run.journal
        self._findings: dict[str, Finding] = {}

    async def gather(self, found: Evidence, execution: Execution) -> Evidence:
        """Takes what the first search found, and gives all the evidence that the answer gets."""
        question = (execution.last(Queries) or Queries()).restated or self._start.question
        self._note(Action(kind="search", query=question), found)
        if self._mode.policy == "deep" and not self._first.subject.is_missing:
            await self._go_deep(question)
        await self._warn_if_nothing_to_search()
        evidence = self._evidence(question)
        if self._journal.is_followed:
            await self._journal.send(AskResponse(evidence=evidence))
        return evidence

    async def _go_deep(self, question: str) -> None:
        budget = self._mode.budget.seconds
        seconds_left = budget - (time.perf_counter() - self._journal.started) if budget else None
        try:
            async with asyncio.timeout(seconds_left):
                spent = await self._take_steps(question)
        except TimeoutError:
            spent = "seconds"
        if spent:
            self._run.budget_spent = spent
            self._journal.warn(f"The search ended when the mode's budget of {spent.replace('_', ' ')} was spent.")
        await self._journal.stop_unfinished("It was stopped.")
        await self._ledger.recheck()

    async def _take_steps(self, question: str) -> str:
        """Gives the part of the budget that ended them, if one did."""
        while True:
            if spent := self._spent():
                return spent
            if not await self._step(question):
                return ""

    def _spent(self) -> str:
        if len(self._run.steps) >= self._mode.budget.steps:
            return "steps"
        if self._run.llm_calls and self._run.spare_llm_calls <= 0:
            return "llm_calls"
        return "evidence_tokens" if self._ledger.full else ""

    async def _step(self, question: str) -> bool:
        """False when there is to be no other. A step that fails ends the search, and not the run."""
        run, agenda = self._run, self._agenda()
        self._journal.step = len(run.steps) + 1
        state = SearchState(self._ledger, self._first.whole_scope, self._first.limits, MOST_CHUNKS)
        try:
            choosing = {NEXT_ACTION: Step(NEXT_ACTION, built_in_types()["planner.next_action"])}
            chosen = await execute(run, Pass(choosing, [Question(text=question), self._ledger.evidence, agenda], state))
            action = chosen.last(Action) or Action(kind="finalise")
            if action.kind == "finalise":
                return False
            if refusal := _refusal(action, agenda, run.facilities.host.settings.limits.question_characters):
                run.steps.append(StepTaken(action=action, observation=refusal))
            elif action.kind == "search":
                await self._search_again(action, question)
            else:
                done = await execute(run, Pass(self._reading(action.kind), [action], state))
                self._note(action, done.last(Evidence), done.last(StepTaken))
        except (AuthenticationError, ClientGoneError):
            raise
        except CitebusError as error:
            self._journal.warn(f"The search ended early. {error}")
            self._journal.partial = True
            return False
        return True

    async def _search_again(self, action: Action, question: str) -> None:
        plan, state = await self._searches.prepare(action.capability)
        # A further search follows up the first, so "…and what law governs it?" stays with the document.
        history = History(turns=[Turn(question=question, focus=self._first.subject.focus)])
        done = await execute(self._run, Pass(for_search(plan), inputs_for(action.query, history), state))
        self._note(action, done.last(Evidence))
        if action.part:
            self._findings[action.query].focus.CopyFrom(state.subject.focus)

    def _agenda(self) -> Agenda:
        tools = retrieval_tools(self._start.pipeline)
        capabilities = {name: tool.description or "another retrieval tool" for name, tool in tools.items() if name}
        return Agenda(steps=self._run.steps, capabilities=capabilities, tools=self._mode.tools)

    def _reading(self, tool: str) -> Plan:
        start = self._start
        freezing = start.snapshot.plan(start.pipeline)[EVIDENCE].overridden(EvidenceSettings(top_k=MOST_CHUNKS))
        after = replace(freezing, incoming=(Edge(tool, EVIDENCE),), ancestors=frozenset([tool]))
        return {tool: Step(tool, DIRECT_TOOLS[tool]), EVIDENCE: after}

    def _note(self, action: Action, found: Evidence | None, taken: StepTaken | None = None) -> None:
        passages = found.passages if found else []
        relevance = max((each.scores["rerank"] for each in passages if "rerank" in each.scores), default=None)
        self._run.steps.append(StepTaken(action=action, found=[each.ref for each in passages], relevance=relevance))
        self._run.steps[-1].observation = taken.observation if taken else ""
        if action.part:
            self._findings.setdefault(action.query, Finding(question=action.query)).passages.extend(passages)

    def _evidence(self, question: str) -> Evidence:
        evidence = self._ledger.evidence
        # With a part left unsearched, the findings would pass for the whole question.
        if self._findings and not (self._run.budget_spent and len(self._findings) == 1):
            for finding in self._findings.values():
                passages = {key_of(each.ref): each for each in finding.passages}
                kept = [each for key, each in passages.items() if key in self._ledger.frozen]
                evidence.findings.add(question=finding.question, passages=kept, focus=finding.focus)
        elif question != self._start.question:
            evidence.findings.add(question=question, passages=evidence.passages)
        return evidence

    async def _warn_if_nothing_to_search(self) -> None:
        if self._ledger.frozen or self._first.issued:
            return
        if not await self._ledger.read(reading.any_ready, self._ledger.scope):
            self._journal.warn("There are no documents to search yet. Add some with `citebus ingest PATH`.")
        elif not self._start.generation:
            self._journal.warn("The indexes are not built yet. `citebus reindex` builds them, or waits until they are.")
            self._journal.partial = True
        elif not await self._ledger.read(reading.any_ready, self._first.whole_scope):
            self._journal.warn("None of the documents that this pipeline searches is available.")


def inputs_for(question: str, history: History) -> list[Message]:
    return [Question(text=question), Queries(semantic=[question], keyword=[question]), history]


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
