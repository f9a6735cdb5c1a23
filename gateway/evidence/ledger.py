"""What one run may cite, and what it has drawn on."""

from collections import Counter
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from citebus.catalog import Catalog, keys, reading
from citebus.catalog.keys import Caller
from citebus.catalog.reading import ChunkKey
from citebus.text.markers import only_markers
from citebus.text.passages import cite
from citebus.v1.artifacts_pb2 import Answer, ChunkRef, Evidence, Passage
from citebus.v1.history_pb2 import DroppedPassage
from citebus.v1.node_pb2 import Scope

P = ParamSpec("P")
T = TypeVar("T")

CHARACTERS_PER_TOKEN = 4
# The ledger counts every dropped passage, and names this many.
MOST_NAMED = 100


@dataclass
class Ledger:
    catalog: Catalog
    caller: Caller
    # The caller's, narrowed by the request.
    scope: Scope
    conversation_id: str
    # The mode's budget, if it has one.
    most_tokens: int | None
    # The ids of the documents that the run scans.
    to_scan: set[str] = field(default_factory=set)
    # The side that the request names for those scans. None keeps that of each document.
    party: str | None = None
    # What it may cite beside the frozen evidence: flagged clauses, and what it looked up in profiles.
    admitted: list[Passage] = field(default_factory=list)
    frozen: dict[ChunkKey, Passage] = field(default_factory=dict)
    # A budget has kept a passage out.
    full: bool = False
    dropped: Counter[str] = field(default_factory=Counter)
    named_drops: list[DroppedPassage] = field(default_factory=list)
    # The ids of the documents that the answer cites or names, or that an LLM or a custom tool has read.
    sources: set[str] = field(default_factory=set)
    # The ids of the documents of all frozen and admitted passages.
    found: set[str] = field(default_factory=set)

    async def read(
        self, query: Callable[Concatenate[Connection, Scope, P], T], scope: Scope, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """How a run reads documents. A key or a grant that has been taken away counts at once."""
        return await self.catalog.read(lambda db: query(db, self.still_allowed(db, scope), *args, **kwargs))

    async def passages(self, scope: Scope, wanted: Iterable[ChunkKey]) -> dict[ChunkKey, Passage]:
        """The shortest way to do the read that every search needs."""
        if not self.catalog.is_embedded:
            return await self.read(reading.passages, scope, wanted)
        caller = await keys.remembered_again(self.catalog, self.caller)
        return await self.catalog.glance(reading.passages, self._narrowed(scope, caller), wanted)

    def still_allowed(self, db: Connection, scope: Scope) -> Scope:
        return self._narrowed(scope, keys.again(db, self.caller))

    def _narrowed(self, scope: Scope, caller: Caller) -> Scope:
        allowed, narrowed = {*caller.scope.connection_ids, self.conversation_id}, deepcopy(scope)
        narrowed.connection_ids[:] = [each for each in scope.connection_ids if each in allowed]
        return narrowed

    @property
    def characters(self) -> int:
        return sum(len(passage.text) for passage in self.frozen.values())

    @property
    def evidence(self) -> Evidence:
        return Evidence(passages=self.frozen.values(), dropped=self.dropped)

    def admit(self, passages: Iterable[Passage]) -> None:
        for passage in passages:
            self.admitted.append(passage)
            self.found.add(passage.document_id)

    def freeze(self, key: ChunkKey, passage: Passage) -> None:
        self.frozen.setdefault(key, passage)
        self.found.add(passage.document_id)

    def drop(self, reason: str, issued: ChunkKey | None = None) -> None:
        """A reference that was never issued is only counted. The others are named when the run is read."""
        self.dropped[reason] += 1
        if issued and len(self.named_drops) < MOST_NAMED:
            self.named_drops.append(
                DroppedPassage(ref=ChunkRef(version_id=issued[0], ordinal=issued[1]), reason=reason)
            )

    async def recheck(self) -> None:
        """For what an earlier step froze."""
        for key in self.frozen.keys() - await self.read(reading.still_visible, self.scope, self.frozen):
            del self.frozen[key]
            self.drop("no_longer_available")

    def verify(self, answer: Answer) -> tuple[Answer, int]:
        """The answer with only the citations that quote frozen evidence, and how many did not."""
        citations = []
        for claimed in answer.citations:
            named = (each for each in (*self.frozen.values(), *self.admitted) if each.ref == claimed.ref)
            if passage := next((each for each in named if each.start <= claimed.start < claimed.end <= each.end), None):
                citation = cite(claimed.number, passage, claimed.start, claimed.end)
                if claimed.start <= claimed.answer.start < claimed.answer.end <= claimed.end:
                    citation.answer.CopyFrom(claimed.answer)
                if citation.quote == claimed.quote:
                    citations.append(citation)
        self.sources.update(citation.document_id for citation in citations)
        text = only_markers(answer.text, [citation.number for citation in citations])
        verified = Answer(text=text, answered=answer.answered and bool(citations), citations=citations)
        verified.cut_short = answer.cut_short
        if answer.HasField("final_prompt"):
            verified.final_prompt.CopyFrom(answer.final_prompt)
        return verified, len(answer.citations) - len(citations)
