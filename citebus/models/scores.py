"""Makes the scores of different models comparable."""

from collections.abc import Sequence


def scaled(scores: Sequence[float]) -> list[float]:
    """The worst becomes 0 and the best 1."""
    low, high = min(scores, default=0), max(scores, default=0)
    return [(score - low) / (high - low) if high > low else 1.0 for score in scores]
