"""The two stages of retrieval that the gateway runs itself, because only it may load text."""

import hashlib

from citebus.catalog.reading import ChunkKey, key_of
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Candidates, Evidence, Matches, Passage
from citebus.v1.settings_pb2 import EvidenceSettings, JoinSettings

from ..evidence.fusion import FUSED, fuse
from ..evidence.ledger import CHARACTERS_PER_TOKEN
from ..evidence.search_state import SearchState
from .direct_tools import direct_tools
from .focus.nodes import focusing
from .lookup.nodes import looking_up
from .waiting import waiting

own_nodes = Service("gateway")
own_nodes.include(direct_tools, focusing, looking_up, waiting)


@own_nodes.node(Stage.RETRIEVAL)
async def join(legs: list[Matches], settings: JoinSettings, state: SearchState) -> Candidates:
    """Fuses the legs' matches, and loads the text of the best under the run's scope."""
    scores = fuse(legs, dict(settings.weights), settings.fusion)
    waiting, keep = list(scores), min(max(settings.keep, state.top_k), state.limits.candidates)
    passages: list[Passage] = []
    while waiting and (short := keep - len(passages)):
        batch, waiting = waiting[:short], waiting[short:]
        loaded = await state.load(batch)
        for key in filter(loaded.__contains__, batch):
            for name, score in scores[key].items():
                loaded[key].scores[name] = score
            loaded[key].score = scores[key][FUSED]
            passages.append(loaded[key])
    state.fixed_scores = {FUSED, *(leg.leg for leg in legs)}
    return state.issue(passages)


@own_nodes.node(Stage.EVIDENCE)
async def evidence(candidates: Candidates, settings: EvidenceSettings, state: SearchState) -> Evidence:
    """Checks the scope again, and freezes the best candidates with their stored text, within the budgets."""
    ledger, wanted = state.ledger, {key_of(candidate.ref): candidate for candidate in candidates.passages}
    stored = await state.recheck(wanted)
    room = (
        min(settings.max_tokens, ledger.most_tokens or settings.max_tokens) * CHARACTERS_PER_TOKEN - ledger.characters
    )
    kept: dict[ChunkKey, Passage] = {}
    hits = 0
    for key, candidate in wanted.items():
        is_hit = state.anchors.get(key) not in kept
        if key not in stored:
            ledger.drop("no_longer_available")
        elif is_hit and hits == settings.top_k:
            ledger.drop("over_top_k")
        elif key not in ledger.frozen and len(ledger.frozen) == settings.max_chunks:
            ledger.full = True
            ledger.drop("over_max_chunks", key)
        elif key not in ledger.frozen and (room := room - len(stored[key].text)) < 0:
            ledger.full = True
            ledger.drop("over_max_tokens", key)
        else:
            hits += is_hit
            passage = kept[key] = stored[key]
            passage.score = candidate.score
            passage.scores.MergeFrom(candidate.scores)
            passage.content_hash = hashlib.sha256(passage.text.encode()).hexdigest()
            ledger.freeze(key, passage)
    for key, node in state.left_out.items():
        if key not in wanted:
            ledger.drop(f"left_out_by_{node}", key)
    return Evidence(passages=kept.values(), dropped=ledger.dropped)
