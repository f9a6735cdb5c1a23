"""The state of one search in a run: its scope, its subject, and the passages that the gateway has issued to nodes.

The passages that a node hands on are rebuilt from the issued ones, so no node can add text.
"""

import math
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from citebus.catalog import links, profile_reading, reading, scopes
from citebus.catalog.keys import remembered_again
from citebus.catalog.reading import ChunkKey, key_of
from citebus.v1.artifacts_pb2 import Candidates, Neighbours, Passage
from citebus.v1.node_pb2 import OPERATION_NEIGHBOURS, NodeType, Scope
from citebus.v1.query_pb2 import RunOptions
from citebus.v1.settings_pb2 import PipelineLimits

from .in_force import left_out
from .ledger import Ledger
from .subject import Subject

FARTHEST_NEIGHBOUR = 5
MOST_SCORES = 32
_SCORE_NAME = re.compile(r"[\w.-]{1,40}", re.ASCII)


@dataclass
class SearchState:
    ledger: Ledger
    # The ledger's, narrowed by the retrieval tool.
    scope: Scope
    limits: PipelineLimits
    # How many hits the evidence stage will keep.
    top_k: int
    options: RunOptions = field(default_factory=RunOptions)
    # False for a search, which never declines.
    answering: bool = False
    subject: Subject = field(default_factory=Subject)
    issued: dict[ChunkKey, Passage] = field(default_factory=dict)
    # The hit that each added neighbour belongs to.
    anchors: dict[ChunkKey, ChunkKey] = field(default_factory=dict)
    # The node that last left each passage out.
    left_out: dict[ChunkKey, str] = field(default_factory=dict)
    # The names of the scores that the join gave, which no node can change.
    fixed_scores: set[str] = field(default_factory=set)
    _handed_on: list[ChunkKey] = field(default_factory=list)
    # The catalog's stamp when each passage was loaded under the present scope.
    _loaded_at: dict[ChunkKey, int | None] = field(default_factory=dict)
    # The scope as it was before the subject narrowed it.
    whole_scope: Scope = field(init=False)

    def __post_init__(self) -> None:
        self.whole_scope = self.scope

    def narrow(self, subject: Subject) -> None:
        self.subject = subject
        if subject.documents or subject.is_missing:
            self.scope = self.scope_of([each.id for each in subject.documents])
            self._loaded_at.clear()

    def scope_of(self, document_ids: Sequence[str]) -> Scope:
        """Of documents that were read under this pass's scope."""
        if not document_ids:
            return Scope()
        return scopes.of_documents(self.scope, document_ids)

    async def load(self, keys: Iterable[ChunkKey]) -> dict[ChunkKey, Passage]:
        stamp = self.ledger.catalog.stamp()
        loaded = await self.ledger.passages(self.scope, keys)
        self._loaded_at |= dict.fromkeys(loaded, stamp)
        if self.subject.in_force_for and not self.subject.documents:
            ids = {each.document_id for each in loaded.values()}
            linked = await self.ledger.read(links.of_documents, self.scope, ids)
            superseded = dict(left_out(linked, self.subject.in_force_for))
            loaded = {key: each for key, each in loaded.items() if each.document_id not in superseded}
        if self.subject.only_contracts is None:
            return loaded
        others = {each.document_id for each in loaded.values()} - self.subject.only_contracts
        profiled = await self.ledger.read(profile_reading.by_id, self.scope, others)
        contracts = {each.id for each in profiled if each.profile.is_contract}
        return {key: each for key, each in loaded.items() if each.document_id not in contracts}

    async def recheck(self, keys: Iterable[ChunkKey]) -> dict[ChunkKey, Passage]:
        """Those that were issued and are still in scope, as they were loaded."""
        issued = {key: self.issued[key] for key in keys if key in self.issued}
        stamp = self.ledger.catalog.stamp()
        if stamp is not None and all(self._loaded_at.get(key) == stamp for key in issued):
            # Nothing has been written since. The key may still have expired.
            await remembered_again(self.ledger.catalog, self.ledger.caller)
            return issued
        return {key: issued[key] for key in await self.ledger.read(reading.still_visible, self.scope, issued)}

    def issue(self, passages: Iterable[Passage]) -> Candidates:
        candidates = Candidates(passages=passages)
        self._handed_on = [key_of(passage.ref) for passage in candidates.passages]
        self.issued |= zip(self._handed_on, candidates.passages, strict=True)
        return candidates

    async def rebuild(self, claimed: Candidates, node_id: str, node_type: NodeType) -> tuple[Candidates, int]:
        """Takes the order and the scores alone. Also gives how many references were never issued."""
        kept: dict[ChunkKey, Passage] = {}
        forged = 0
        for passage in claimed.passages:
            if (key := key_of(passage.ref)) not in self.issued:
                forged += 1
                self.ledger.drop("never_issued")
            elif key in kept:
                self.ledger.drop("repeated")
            else:
                kept[key] = self._scored(self.issued[key], passage)
        asked = [each for each in claimed.neighbours if key_of(each.of) in kept]
        allowed = asked[: self.limits.candidates] if OPERATION_NEIGHBOURS in node_type.evidence_manifest else []
        for _ in range(len(claimed.neighbours) - len(allowed)):
            forged += 1
            self.ledger.drop("operation_refused")
        passages = (await self._with_neighbours(kept, allowed) if allowed else [*kept.values()])[
            : self.limits.candidates
        ]
        staying = {key_of(each.ref) for each in passages}
        self.left_out |= {key: node_id for key in self._handed_on if key not in staying}
        return self.issue(passages), forged

    def _scored(self, issued: Passage, claimed: Passage) -> Passage:
        issued.score = claimed.score if math.isfinite(claimed.score) else 0
        for name, score in claimed.scores.items():
            has_room = name in issued.scores or len(issued.scores) < MOST_SCORES
            if has_room and name not in self.fixed_scores and math.isfinite(score) and _SCORE_NAME.fullmatch(name):
                issued.scores[name] = score
        return issued

    async def _with_neighbours(self, kept: dict[ChunkKey, Passage], asked: list[Neighbours]) -> list[Passage]:
        """Each follows its hit, and has its score."""
        around = {key_of(each.of): _around(each) for each in asked}
        loaded = await self.load(key for keys in around.values() for key in keys)
        placed: dict[ChunkKey, Passage] = {}
        for hit, passage in kept.items():
            placed.setdefault(hit, passage)
            for key in around.get(hit, ()):
                if key in loaded and key not in placed and key not in around:
                    placed[key], self.anchors[key] = deepcopy(kept.get(key, loaded[key])), hit
                    placed[key].score = passage.score
        return list(placed.values())


def _around(asked: Neighbours) -> list[ChunkKey]:
    version, ordinal = key_of(asked.of)
    first, last = ordinal - min(asked.before, FARTHEST_NEIGHBOUR), ordinal + min(asked.after, FARTHEST_NEIGHBOUR)
    return [(version, each) for each in range(first, last + 1) if each != ordinal]
