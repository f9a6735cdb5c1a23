"""The two stages that the gateway runs itself, because only it may load text."""

import hashlib
from collections import Counter

from citebus.catalog import reading
from citebus.catalog.reading import key_of
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Candidates, Evidence, Matches
from citebus.v1.settings_pb2 import EvidenceSettings, JoinSettings

from .fusion import FUSED, fuse
from .ledger import Ledger

CHARACTERS_PER_TOKEN = 4

own_nodes = Service("gateway")


@own_nodes.node(Stage.RETRIEVAL)
async def join(legs: list[Matches], settings: JoinSettings, ledger: Ledger) -> Candidates:
    """Fuses the legs' matches, and loads the text of the best under the run's scope."""
    scores = fuse(legs, dict(settings.weights))
    waiting, keep = list(scores), max(settings.keep, ledger.top_k)
    candidates = Candidates()
    while waiting and (short := keep - len(candidates.passages)):
        batch, waiting = waiting[:short], waiting[short:]
        loaded = await ledger.catalog.read(reading.passages, ledger.scope, batch)
        for key in filter(loaded.__contains__, batch):
            loaded[key].scores.update(scores[key])
            loaded[key].score = scores[key][FUSED]
            candidates.passages.append(loaded[key])
            ledger.issued.add(key)
    return candidates


@own_nodes.node(Stage.EVIDENCE)
async def evidence(candidates: Candidates, settings: EvidenceSettings, ledger: Ledger) -> Evidence:
    """Takes only the order and scores of the candidates, and freezes the best with their stored text."""
    keys = [key_of(candidate.ref) for candidate in candidates.passages]
    stored = await ledger.catalog.read(reading.passages, ledger.scope, ledger.issued.intersection(keys))
    dropped: Counter[str] = Counter()
    room = settings.max_tokens * CHARACTERS_PER_TOKEN
    for key, candidate in zip(keys, candidates.passages, strict=True):
        if key not in ledger.issued:
            dropped["never_issued"] += 1
        elif key not in stored:
            dropped["no_longer_available"] += 1
        elif key in ledger.frozen:
            dropped["repeated"] += 1
        elif len(ledger.frozen) == settings.top_k:
            dropped["over_top_k"] += 1
        elif (room := room - len(stored[key].text)) < 0:
            dropped["over_max_tokens"] += 1
        else:
            passage = ledger.frozen[key] = stored[key]
            passage.score = candidate.score
            passage.scores.update(candidate.scores)
            passage.content_hash = hashlib.sha256(passage.text.encode()).hexdigest()
    return Evidence(passages=ledger.frozen.values(), dropped=dropped)
