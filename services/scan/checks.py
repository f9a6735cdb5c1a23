"""Holds a contract's clauses against a rule."""

from collections.abc import Sequence

from citebus.contracts.patterns import wording_in
from citebus.v1 import flags_pb2 as pb
from citebus.v1.playbooks_pb2 import Rule

from .contract import Contract
from .finding import FOUND, MOST_OF_A_TYPE, Finding
from .value_checks import check_values
from .verdicts import PASSED, PASSED_FOR_GOOD, Breach, Verdict, flagged, in_words, unchecked

LONGEST_WORDING = 120
# Not calibrated: a ceiling on the confidence that a type which is defined by examples is missing.
SURENESS_BY_EXAMPLE = 0.75
# From this confidence on, a clause that was not reported casts doubt on the flag that there is none.
MAY_BE_ONE = 0.2
# The likeliest clause draws a reader to the topic. A further one is flagged only if both opinions are this sure.
FURTHER_CONFIDENCE, FURTHER_ENTAILMENT = 0.75, 0.25
# Under this entailment, the second opinion speaks against a clause.
AGAINST = 0.05


def precondition(rule: Rule, contract: Contract) -> Verdict | None:
    """The verdict on a rule that does not come to its check."""
    for clause_type in filter(None, (rule.when, rule.clause)):
        if clause_type in contract.unsought:
            return unchecked(contract.unsought[clause_type])
        speaks_of_presence = clause_type == rule.clause != rule.when and (rule.check.required or rule.check.forbidden)
        if not (speaks_of_presence or contract.findings.found[clause_type]):
            return Verdict(pb.OUTCOME_INAPPLICABLE, f"No {in_words(clause_type)} clause was found.")
    return None


def check(rule: Rule, findings: Sequence[Finding], contract: Contract) -> Verdict:
    """Any check but `condition` and `mutual`, on the clauses that count for the rule."""
    if rule.check.required:
        return PASSED_FOR_GOOD if findings else flagged(missing(rule.clause, contract))
    if rule.check.matches:
        return _check_matches(rule, findings)
    if rule.check.forbidden:
        breaches = _forbidden(rule, findings)
    elif rule.check.lacks:
        breaches = [breach for each in findings if (breach := _forbidden_wording(rule, each, contract))]
    else:
        return check_values(rule, findings, contract)
    return flagged(*breaches[: 4 * MOST_OF_A_TYPE]) if breaches else PASSED


def _forbidden(rule: Rule, findings: Sequence[Finding]) -> list[Breach]:
    reason = f"The contract has a clause of the type {in_words(rule.clause)}, which the playbook forbids."
    breaches: list[Breach] = []
    for each in findings:
        confidence, entailment = each.clause.confidence, 1 if each.entailment is None else each.entailment
        if breaches:
            counts = confidence >= FURTHER_CONFIDENCE and entailment >= FURTHER_ENTAILMENT
        else:
            counts = confidence >= FOUND or entailment >= FURTHER_ENTAILMENT
        if counts:
            breaches.append(Breach(reason, confidence, each, is_unsure=entailment < AGAINST))
    return breaches


def _check_matches(rule: Rule, findings: Sequence[Finding]) -> Verdict:
    if any(wording_in(each.clause.text, rule.check.matches) is not None for each in findings):
        return PASSED_FOR_GOOD
    subject = f"The {in_words(rule.clause)} clause" if rule.clause else "The contract"
    reason, nearest = f"{subject} lacks the wording for this rule: {rule.description}", None
    if rule.clause:
        nearest = findings[0]
    breach = Breach(reason, nearest.clause.confidence if nearest else 1, nearest, lacks_something=True)
    return Verdict(pb.OUTCOME_FLAGGED, reason, [breach])


def _forbidden_wording(rule: Rule, finding: Finding, contract: Contract) -> Breach | None:
    words = wording_in(finding.clause.text, rule.check.lacks)
    if words is None:
        return None
    sentences = [finding, *contract.sentences_in(finding)] if rule.clause else contract.sentences_in(finding)
    holding = (each for each in sentences if wording_in(contract.words_of(each), rule.check.lacks) is not None)
    reason = f"It says “{words[:LONGEST_WORDING]}”, against this rule: {rule.description}"
    return Breach(reason, finding.clause.confidence, next(holding, finding))


def missing(clause_type: str, contract: Contract) -> Breach:
    nearest = contract.findings.doubtful[clause_type][:1]
    doubt = max((each.clause.confidence for each in nearest), default=0)
    confidence = min(1 - doubt, contract.sureness_of_absence.get(clause_type, SURENESS_BY_EXAMPLE))
    reason = f"No {in_words(clause_type)} clause was found."
    if denials := contract.findings.denied[clause_type]:
        return Breach(f"{reason} This clause says the opposite.", confidence, denials[0])
    if doubt < MAY_BE_ONE:
        return Breach(reason, confidence)
    opening = " ".join(contract.words_of(nearest[0]).split()[:12])
    return Breach(f"{reason} This may be one: “{opening} …”", confidence, is_unsure=True)
