from pathlib import Path

import pytest
import yaml

from citebus.contracts.clause_types import EFFECTIVE_DATE, PARTIES, known_types
from citebus.formats.names import spoken
from citebus.models.loading import load_embedder
from citebus.services.intent.classifier import fitted_classifier
from citebus.services.intent.examples import examples
from citebus.services.intent.recognising import intent_of
from citebus.settings import ModelSettings
from citebus.v1.answering_pb2 import QuestionKind

QUESTIONS = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text())


@pytest.fixture(scope="module")
async def classifier():
    settings = ModelSettings()
    return await fitted_classifier(load_embedder(settings), settings.cache_dir)


async def test_wordings_that_it_has_not_seen_are_told_right_and_a_mistake_is_seldom_another_clause(classifier):
    seen, outcomes = {each.text for each in examples()}, []
    for label, questions in QUESTIONS.items():
        for question in set(questions) - seen:
            intent = await intent_of(question, classifier)
            told = " ".join([spoken(QuestionKind.Name(intent.kind)), *intent.clause_types])
            outcomes.append("right" if told == label else "fact" if told == "fact" else "wrong")
    assert outcomes.count("right") > 0.88 * len(outcomes) > 90
    assert outcomes.count("wrong") < 0.05 * len(outcomes)


def test_every_clause_type_has_examples():
    for_rules_alone = {"automatic_renewal", "indemnity_for_own_fault"}
    asked_about = {*known_types(), PARTIES, EFFECTIVE_DATE} - for_rules_alone
    assert {kind for each in examples() for kind in each.topic.split()} == asked_about


@pytest.mark.parametrize(
    ("question", "negated", "condition"),
    [
        ("Which contracts don't require insurance?", True, ""),
        ("Which contracts can be terminated without cause?", False, ""),
        ("Which agreements have a no-hire clause?", False, ""),
        ("Which agreements allow us to compete?", True, ""),
        ("Which agreements can only be assigned with consent?", False, ""),
        ("Which contracts are non-exclusive?", True, ""),
        ("Which contracts can be cancelled for any reason on 30 days' notice or less?", False, "<= 30 days"),
        ("Which contracts give us at least sixty days to pay?", False, ">= 60 days"),
        ("Which contracts have a liability cap of no more than $1m?", False, "<= USD 1,000,000"),
    ],
)
async def test_the_condition_of_a_list_is_read(classifier, question, negated, condition):
    intent = await intent_of(question, classifier)
    assert (intent.negated, f"{intent.comparator} {intent.value}".strip()) == (negated, condition)
    assert (len(intent.clause_types), intent.unchecked) == (1, "")
