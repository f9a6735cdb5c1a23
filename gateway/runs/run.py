"""A run while it goes on: what it began with, what it has spent, and what it has found."""

import time
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from citebus.catalog import Catalog
from citebus.catalog.keys import Caller
from citebus.catalog.run_records import Record
from citebus.kit import Host
from citebus.monitoring import telemetry
from citebus.runtime.times import timestamp
from citebus.v1.artifacts_pb2 import FinalPrompt, StepTaken
from citebus.v1.definitions_pb2 import Prompt
from citebus.v1.history_pb2 import RunDetails, StoredRun
from citebus.v1.node_pb2 import Scope
from citebus.v1.query_pb2 import RunInfo

from ..evidence.ledger import CHARACTERS_PER_TOKEN, Ledger
from ..evidence.search_state import SearchState
from ..planning.registry import Registry
from .journal import Journal, Send


@dataclass(frozen=True)
class RunStart:
    """What is settled before a run begins."""

    caller: Caller
    # What was asked, for the list of runs. It is never erased, so it must hold nothing of a document.
    question: str
    info: RunInfo
    # The caller's scope, narrowed by the request.
    scope: Scope
    # The generation of the indexes to search.
    generation: int = 0
    is_test: bool = False
    # The run is a question in a conversation.
    is_turn: bool = False
    prompts: Sequence[Prompt] = ()
    llm_calls: int = 0
    # How many of those calls the other nodes must leave for the answer.
    reserved_llm_calls: int = 0
    evidence_tokens: int | None = None
    # The ids of the documents that earlier turns of the conversation may repeat.
    history_sources: Collection[str] = ()
    # A node may look for documents to scan.
    may_scan: bool = False


@dataclass(frozen=True)
class Facilities:
    """What all runs of a gateway replica work with."""

    host: Host
    catalog: Catalog
    registry: Registry


@dataclass
class Run:
    id: str
    start: RunStart
    facilities: Facilities
    journal: Journal
    ledger: Ledger
    # The finisher puts the answer here, with its citations, focus and tally.
    outcome: StoredRun = field(default_factory=StoredRun)
    final_prompt: FinalPrompt | None = None
    steps: list[StepTaken] = field(default_factory=list)
    # The part of the mode's budget that ended the steps.
    budget_spent: str = ""
    cut_short: bool = False
    llm_calls: int = 0
    # An LLM or a custom tool was sent the history, and so may repeat it.
    history_was_read: bool = False
    # A node's own requests are answered under the scope of the search that last called a node.
    latest_search: SearchState | None = None
    trace_id: str = field(default_factory=telemetry.trace_id)
    began_at: float = field(default_factory=time.time)

    @classmethod
    def begin(cls, run_id: str, start: RunStart, facilities: Facilities, send: Send) -> "Run":
        ledger = Ledger(
            facilities.catalog, start.caller, start.scope, start.info.conversation_id, start.evidence_tokens
        )
        return cls(run_id, start, facilities, Journal(send), ledger)

    @property
    def spare_llm_calls(self) -> int:
        return self.start.llm_calls - self.llm_calls - self.start.reserved_llm_calls

    @property
    def info(self) -> RunInfo:
        info = deepcopy(self.start.info)
        info.id = self.id
        info.steps = len(self.steps) or self.start.info.steps
        info.llm_calls = self.llm_calls
        info.evidence_tokens = self.ledger.characters // CHARACTERS_PER_TOKEN
        info.budget_spent = self.budget_spent
        info.cut_short = self.cut_short
        return info

    def record(self, error: str = "") -> Record:
        """The run as it stands now."""
        journal, ledger = self.journal, self.ledger
        stored = StoredRun(
            info=self.info,
            created_at=timestamp(self.began_at),
            question=self.start.question,
            warnings=journal.warnings,
            partial=journal.partial,
            error=error,
            trace_id=self.trace_id,
            details=RunDetails(dropped=ledger.named_drops, steps=self.steps, final_prompt=self.final_prompt),
        )
        # The large parts are put in place, since each constructor would copy them again.
        stored.details.events.extend(journal.events)
        stored.details.evidence.SetInParent()
        stored.details.evidence.passages.extend(ledger.frozen.values())
        stored.details.evidence.dropped.update(ledger.dropped)
        stored.MergeFrom(self.outcome)
        in_answer = set(ledger.sources)
        if self.history_was_read:
            in_answer.update(self.start.history_sources)
        principal_id = self.start.caller.principal_id
        return Record(principal_id, stored, frozenset(in_answer), frozenset(ledger.found), self.start.is_turn)
