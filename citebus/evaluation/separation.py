"""How well a score tells answerable questions from unanswerable ones, and where to cut it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citebus.errors import InvalidInputError

FEWEST = 10
# With FEWEST of each kind, chance reaches this about once in a hundred times.
LOWEST_AUC = 0.8
BINS = 12


@dataclass(frozen=True)
class Separation:
    threshold: float
    # The chance that an answerable question outscores an unanswerable one.
    auc: float
    # The shares of the answerable questions at or above the threshold, and of the others below it.
    kept: float
    declined: float
    # Why the threshold should not be used.
    problem: str

    @property
    def quality(self) -> str:
        return "well" if self.auc >= 0.95 else "only partly" if self.auc >= LOWEST_AUC else "poorly"


def separate(answerable: Sequence[float], unanswerable: Sequence[float]) -> Separation:
    """The cut that makes `kept` + `declined` largest, in the middle of its gap. Of equals, the lowest."""
    if min(len(answerable), len(unanswerable)) < FEWEST:
        raise InvalidInputError(
            f"It takes {FEWEST} questions of each kind, and the search found passages for only {len(answerable)} "
            f"answerable and {len(unanswerable)} unanswerable ones. Give more, or check the pipeline's scope."
        )
    good, bad = np.sort(answerable), np.sort(unanswerable)
    values = np.concatenate([good, bad])
    # A tie counts as half a win.
    wins = (bad.searchsorted(good, "left") + bad.searchsorted(good, "right")) / 2
    auc = round(float(wins.mean()) / len(bad), 4)
    steps = np.unique(values)
    cuts = np.array([float(f"{cut:.3g}") for cut in (steps[0], *(steps[1:] + steps[:-1]) / 2)])
    kept, declined = 1 - good.searchsorted(cuts) / len(good), bad.searchsorted(cuts) / len(bad)
    best = int(np.argmax(np.round(kept + declined, 9)))
    problem = (
        "The two kinds score too much alike for a threshold, as when several documents answer the same questions."
        if auc < LOWEST_AUC
        else ""
    )
    return Separation(float(cuts[best]), auc, float(kept[best]), float(declined[best]), problem)


def histogram(columns: Sequence[Sequence[float]], edge: float) -> tuple[list[float], list[list[int]]]:
    """The lower edges of the bins, one of which is `edge`, and each column's counts."""
    values = [value for column in columns for value in column]
    width = (max(values) - min(values)) / BINS or 1
    places = [[math.floor((value - edge) / width) for value in column] for column in columns]
    bins = range(min(map(min, places)), max(map(max, places)) + 1)
    return [edge + width * each for each in bins], [[column.count(each) for each in bins] for column in places]
