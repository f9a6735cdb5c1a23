"""The quality of rankings of documents, and whether two differ by more than chance."""

from collections.abc import Iterable, Mapping, Sequence

import ir_measures
import numpy as np
from scipy.stats import permutation_test

from citebus.evaluation.questions import Question

DEPTH = 10
# The rankings are cut at DEPTH, so the reciprocal rank is too.
MEASURES = {"ndcg_at_10": ir_measures.nDCG @ DEPTH, "recall_at_10": ir_measures.R @ DEPTH, "mrr": ir_measures.RR}


def best_documents(hits: Iterable[str]) -> list[str]:
    """Takes the document of each hit, best first. A document ranks where its best hit does."""
    return list(dict.fromkeys(hits))[:DEPTH]


def score(questions: Sequence[Question], rankings: Mapping[str, Iterable[str]]) -> dict[str, list[float]]:
    """Each measure for each question, in their order. `rankings` has the documents of the hits by question id."""
    judged = {question.id: question.relevant for question in questions}
    # By place, since hits can tie in score, and trec_eval would then order them by name.
    run = {
        key: {document: float(DEPTH - place) for place, document in enumerate(best_documents(rankings.get(key, ())))}
        for key in judged
    }
    metrics = ir_measures.pytrec_eval.iter_calc(list(MEASURES.values()), judged, run)
    values = {(metric.measure, metric.query_id): metric.value for metric in metrics}
    return {name: [values.get((measure, key), 0.0) for key in judged] for name, measure in MEASURES.items()}


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """Of a two-sided paired randomisation test, which unlike a t-test holds for a few questions with many ties."""
    differences = np.subtract(second, first)
    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    test = permutation_test((differences,), np.mean, permutation_type="samples", n_resamples=19_999, batch=500, rng=0)
    return float(test.pvalue)
