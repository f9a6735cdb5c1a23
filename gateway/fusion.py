"""Fuses the legs' rankings into one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from citebus.catalog.reading import ChunkKey, key_of
from citebus.v1.artifacts_pb2 import Matches

FUSED = "fused"


def fuse(legs: Sequence[Matches], weights: Mapping[str, float]) -> dict[ChunkKey, dict[str, float]]:
    """Each chunk's scores by name, best first.

    The fused score is the weighted mean of the legs' scores, each scaled to 0..1 over its own list.
    A leg's weight is shared between its queries, and it names its best raw score.
    """
    scores: defaultdict[ChunkKey, dict[str, float]] = defaultdict(lambda: {FUSED: 0.0})
    total = sum(weights.get(leg.leg, 1) for leg in legs)
    for leg in legs:
        weight = weights.get(leg.leg, 1)
        for ranking in leg.rankings if weight else ():
            raw = [match.score for match in ranking.matches]
            low, high = min(raw, default=0), max(raw, default=0)
            for match in ranking.matches:
                named = scores[key_of(match.ref)]
                named[leg.leg] = max(named.get(leg.leg, match.score), match.score)
                scaled = (match.score - low) / (high - low) if high > low else 1
                named[FUSED] += scaled * weight / total / len(leg.rankings)
    return dict(sorted(scores.items(), key=lambda item: -item[1][FUSED]))
