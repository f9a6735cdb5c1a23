"""The quality of rankings of documents, and whether two differ by more than chance."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from citebus.evaluation.questions import Question

DEPTH = 10
# The randomisation test tries this many ways to swap the two sides, or all of them where they are fewer.
SWAPS = 20_000


def _ndcg(grades: Sequence[int], judged: Sequence[int]) -> float:
    def gain(ranked: Sequence[int]) -> float:
        return float(sum(grade / np.log2(place + 1) for place, grade in enumerate(ranked[:DEPTH], 1)))

    return gain(grades) / gain(sorted(judged, reverse=True))


def _recall(grades: Sequence[int], judged: Sequence[int]) -> float:
    return sum(grade > 0 for grade in grades) / len(judged)


def _reciprocal_rank(grades: Sequence[int], _: Sequence[int]) -> float:
    return next((1 / place for place, grade in enumerate(grades, 1) if grade > 0), 0.0)


# As trec_eval defines them, on rankings that are cut at DEPTH. Its Python package has no build for Arm.
# Each takes the grades of the ranked documents, and those of all the relevant ones.
MEASURES = {"ndcg_at_10": _ndcg, "recall_at_10": _recall, "mrr": _reciprocal_rank}


def best_documents(hits: Iterable[str]) -> list[str]:
    """Takes the document of each hit, best first. A document ranks where its best hit does."""
    return list(dict.fromkeys(hits))[:DEPTH]


def score(questions: Sequence[Question], rankings: Mapping[str, Iterable[str]]) -> dict[str, list[float]]:
    """Each measure for each question, in their order. `rankings` has the documents of the hits by question id."""
    scores: dict[str, list[float]] = {name: [] for name in MEASURES}
    for question in questions:
        relevant = {document: grade for document, grade in question.relevant.items() if grade > 0}
        grades = [relevant.get(document, 0) for document in best_documents(rankings.get(question.id, ()))]
        for name, measure in MEASURES.items():
            scores[name].append(measure(grades, list(relevant.values())) if relevant else 0.0)
    return scores


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """Of a two-sided paired randomisation test, which unlike a t-test holds for a few questions with many ties."""
    differences = np.subtract(second, first)
    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    if 2 ** len(differences) <= SWAPS:
        sums = np.array(list(itertools.product([-1, 1], repeat=len(differences)))) @ differences
    else:
        chance = np.random.default_rng(0)
        drawn = [chance.choice([-1, 1], len(differences)) @ differences for _ in range(SWAPS - 1)]
        sums = np.array([differences.sum(), *drawn])
    # Sums that are equal may differ in their last digits.
    return float(np.mean(np.abs(sums) >= abs(differences.sum()) - 1e-9))
