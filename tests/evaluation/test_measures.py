from math import log2

import pytest

from citebus.errors import InvalidInputError
from citebus.evaluation.questions import Question
from citebus.evaluation.scoring import p_value, score
from citebus.evaluation.separation import histogram, separate


def test_a_document_ranks_at_its_best_hit_and_a_question_with_no_ranking_scores_nothing():
    questions = [Question("1", "", {"b": 2, "c": 1}), Question("2", "", {"k": 1}), Question("3", "", {"a": 1})]
    scores = score(questions, {"1": ["a"] * 20 + ["b", "a", "b"], "2": list("abcdefghijk")})
    assert scores == {
        "ndcg_at_10": [pytest.approx(2 / log2(3) / (2 + 1 / log2(3))), 0, 0],
        "recall_at_10": [0.5, 0, 0],
        "mrr": [0.5, 0, 0],
    }


def test_the_test_is_paired_and_two_sided():
    base = [0.1, 0.9, 0.3, 0.7, 0.5, 0.2]
    higher = [value + 0.01 for value in base]
    assert p_value(base, higher) == p_value(higher, base) == pytest.approx(2 / 2**6)
    assert p_value(base, base) == p_value([0], [1]) == 1


def test_the_threshold_lies_in_the_middle_of_the_gap_despite_an_outlier():
    answerable, unanswerable = [-9.5, *range(4, 13)], list(range(-15, -5))
    found = separate(answerable, unanswerable)
    assert (found.threshold, found.kept, found.declined, found.problem) == (-1, 0.9, 1, "")
    edges, (good, bad) = histogram([answerable, unanswerable], found.threshold)
    assert (sum(good[edges.index(-1) :]), sum(bad[: edges.index(-1)])) == (9, 10)


@pytest.mark.parametrize("values", [list(range(20)), [3.0] * 20])
def test_scores_that_are_alike_give_no_usable_threshold(values):
    found = separate(values, values)
    assert (found.auc, found.quality, "alike" in found.problem) == (0.5, "poorly", True)


def test_a_few_questions_are_too_few():
    with pytest.raises(InvalidInputError, match="3 answerable"):
        separate([1, 2, 3], [0] * 10)
