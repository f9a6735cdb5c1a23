"""Fuses the legs' rankings into one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from citebus.catalog.reading import ChunkKey, key_of
from citebus.scores import scaled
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
            shares = scaled([match.score for match in ranking.matches])
            for match, share in zip(ranking.matches, shares, strict=True):
                named = scores[key_of(match.ref)]
                named[leg.leg] = max(named.get(leg.leg, match.score), match.score)
                named[FUSED] += share * weight / total / len(leg.rankings)
    return dict(sorted(scores.items(), key=lambda item: -item[1][FUSED]))
