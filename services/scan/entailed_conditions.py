"""Checks a condition in plain language with no LLM, where the entailment model is sure."""

import re
from collections.abc import Sequence

from citebus.contracts.quantities import in_digits
from citebus.text.roles import swaps_parties
from citebus.text.words import content_terms
from citebus.v1.playbooks_pb2 import Rule

from .contract import Contract
from .finding import Finding
from .model import Vocabulary
from .opinions import Opinions
from .verdicts import PASSED, Breach, Verdict, flagged

MOST_SENTENCES = 6
SURE = 0.95
# The model calls many a sentence on another topic a contradiction. So a sentence counts only with this share of the
# condition's words, by their rarity.
WORDS_TO_MEET, WORDS_TO_BREAK = 0.7, 0.75
# Not calibrated, and low enough for the flag to be marked as doubtful.
CONFIDENCE = 0.55


async def judge_condition(
    rule: Rule, findings: Sequence[Finding], contract: Contract, vocabulary: Vocabulary, opinions: Opinions
) -> Verdict | None:
    """None when the model is not sure. It cannot compare figures, so it is never sure of a condition with one."""
    condition = rule.check.condition
    rarity = vocabulary.rarity(content_terms(condition))
    if not rarity or re.search(r"\d", in_digits(condition)):
        return None

    def share(finding: Finding) -> float:
        return sum(rarity.get(word, 0) for word in set(content_terms(contract.words_of(finding)))) / sum(
            rarity.values()
        )

    sentences = sorted((one for each in findings for one in contract.sentences_in(each)), key=share, reverse=True)
    near = [each for each in sentences[:MOST_SENTENCES] if share(each) >= WORDS_TO_MEET]
    near = [each for each in near if not swaps_parties(condition, contract.words_of(each))]
    judged = list(zip(near, await opinions.judge([(condition, contract.words_of(each)) for each in near]), strict=True))
    meeting = [each for each, opinion in judged if opinion.entailment >= SURE]
    breaking = [each for each, opinion in judged if opinion.contradiction >= SURE and share(each) >= WORDS_TO_BREAK]
    if meeting and not breaking:
        return PASSED
    if breaking and all(opinion.contradiction > opinion.entailment for _, opinion in judged):
        return flagged(Breach(f"This clause seems to contradict the condition: {condition}", CONFIDENCE, breaking[0]))
    return None
