"""Fuses the legs' rankings into one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from citebus.catalog.reading import ChunkKey, key_of
from citebus.models.scores import scaled
from citebus.v1.artifacts_pb2 import Matches

FUSED = "fused"
RRF_K = 60


def fuse(
    legs: Sequence[Matches], weights: Mapping[str, float], method: str = "weighted_sum"
) -> dict[ChunkKey, dict[str, float]]:
    """Each chunk's scores by name, best first. A leg's weight is shared between its queries.

    A chunk keeps its best raw score in each leg, under that leg's name. A leg that guessed adds nothing to the fused
    score, unless no other leg found anything.
    """
    scores: defaultdict[ChunkKey, dict[str, float]] = defaultdict(lambda: {FUSED: 0.0})
    total = sum(weights.get(leg.leg, 1) for leg in legs)
    has_better = any(_found_something(leg) and not leg.guessed and weights.get(leg.leg, 1) for leg in legs)
    for leg in sorted(legs, key=lambda leg: (leg.guessed, -weights.get(leg.leg, 1))):
        name, weight, queries = leg.leg, weights.get(leg.leg, 1), len(leg.rankings)
        counts = not (leg.guessed and has_better)
        for ranking in leg.rankings if weight else ():
            matches = [(key_of(match.ref), match.score) for match in ranking.matches]
            raw = [score for _, score in matches]
            shares = _reciprocal_ranks(len(raw)) if method == "rrf" else _scaled_scores(raw, total)
            for (key, score), share in zip(matches, shares, strict=True):
                named = scores[key]
                if name not in named or score > named[name]:
                    named[name] = score
                if counts:
                    named[FUSED] += share * weight / queries
    if method == "concatenate":
        for place, named in enumerate(scores.values()):
            named[FUSED] = 1 - place / len(scores)
    return dict(sorted(scores.items(), key=lambda item: -item[1][FUSED]))


def _found_something(leg: Matches) -> bool:
    return any(ranking.matches for ranking in leg.rankings)


def _reciprocal_ranks(count: int) -> list[float]:
    return [1 / (RRF_K + rank) for rank in range(1, count + 1)]


def _scaled_scores(scores: list[float], total_weight: float) -> list[float]:
    return [share / total_weight for share in scaled(scores)]
