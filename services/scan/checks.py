"""Holds a contract's clauses against a playbook's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from citebus.contracts.clauses import clause_at
from citebus.contracts.jurisdictions import is_among
from citebus.contracts.patterns import wording_in
from citebus.contracts.quantities import Amount, Duration, quantity
from citebus.v1 import flags_pb2 as pb
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.playbooks_pb2 import Check, Rule

from .finding import MOST_OF_A_TYPE, Findings
from .segments import Segments

LONGEST_WORDING = 120
# Not calibrated: a ceiling on the confidence that a type which is defined by examples is missing.
SURENESS_BY_EXAMPLE = 0.75


@dataclass(frozen=True)
class Breach:
    reason: str
    confidence: float
    # None when it is the lack of one.
    clause: pb.Clause | None = None


@dataclass(frozen=True)
class Verdict:
    outcome: "pb.Outcome.ValueType"
    reason: str = ""
    breaches: Sequence[Breach] = ()
    # More text could not change it.
    certain: bool = False


def flagged(*breaches: Breach) -> Verdict:
    return Verdict(pb.OUTCOME_FLAGGED, breaches[0].reason, breaches, certain=all(each.clause for each in breaches))


def unchecked(reason: str) -> Verdict:
    return Verdict(pb.OUTCOME_UNCHECKED, reason, certain=True)


PASSED, PASSED_FOR_GOOD = Verdict(pb.OUTCOME_PASSED), Verdict(pb.OUTCOME_PASSED, certain=True)


def in_words(clause_type: str) -> str:
    return f"“{clause_type.replace('_', ' ')}”"


@dataclass(frozen=True)
class Contract:
    document: RunDocument
    segments: Segments
    findings: Findings
    sureness_of_absence: Mapping[str, float]
    # Why a type could not be looked for, by type.
    unsought: Mapping[str, str] = field(default_factory=dict)

    def clauses(self, clause_type: str) -> list[pb.Clause]:
        return [each.clause for each in self.findings.found[clause_type]]

    def paragraphs(self) -> list[pb.Clause]:
        """The whole text, as clauses of no type."""
        sentences, found, index = self.segments.sentences, [], 0
        while index < len(sentences):
            last = self.segments.clause(index)[-1]
            found.append(
                clause := clause_at(self.document, sentences[index].start, sentences[last].end, sentences[last].end - 1)
            )
            clause.text, clause.confidence, index = self.segments.text[clause.start : clause.end], 1, last + 1
        return found


def precondition(rule: Rule, contract: Contract) -> Verdict | None:
    """The verdict on a rule that does not come to its check."""
    for clause_type in filter(None, (rule.when, rule.clause)):
        if clause_type in contract.unsought:
            return unchecked(contract.unsought[clause_type])
        speaks_of_presence = clause_type == rule.clause != rule.when and (rule.check.required or rule.check.forbidden)
        if not (speaks_of_presence or contract.clauses(clause_type)):
            return Verdict(pb.OUTCOME_INAPPLICABLE, f"No {in_words(clause_type)} clause was found.")
    return None


def check(rule: Rule, contract: Contract) -> Verdict:
    """Any but a condition."""
    clauses = contract.clauses(rule.clause) if rule.clause else contract.paragraphs()
    if rule.check.required:
        return PASSED_FOR_GOOD if clauses else flagged(_missing(rule.clause, contract))
    if rule.check.matches:
        if any(wording_in(each.text, rule.check.matches) is not None for each in clauses):
            return PASSED_FOR_GOOD
        subject = f"The {in_words(rule.clause)} clause" if rule.clause else "The contract"
        reason, nearest = (
            f"{subject} lacks the wording for this rule: {rule.description}",
            clauses[0] if rule.clause else None,
        )
        return Verdict(pb.OUTCOME_FLAGGED, reason, [Breach(reason, nearest.confidence if nearest else 1, nearest)])
    if rule.check.forbidden:
        reason = f"The contract has a clause of the type {in_words(rule.clause)}, which the playbook forbids."
        breaches = [Breach(reason, each.confidence, each) for each in clauses]
    elif rule.check.lacks:
        said = ((each, wording_in(each.text, rule.check.lacks)) for each in clauses)
        breaches = [
            Breach(f"It says “{words[:LONGEST_WORDING]}”, against this rule: {rule.description}", each.confidence, each)
            for each, words in said
            if words is not None
        ]
    else:
        return _check_values(rule, clauses)
    return flagged(*breaches[: 4 * MOST_OF_A_TYPE]) if breaches else PASSED


def _missing(clause_type: str, contract: Contract) -> Breach:
    nearest = max((each.clause.confidence for each in contract.findings.doubtful[clause_type]), default=0)
    confidence = min(1 - nearest, contract.sureness_of_absence.get(clause_type, SURENESS_BY_EXAMPLE))
    reason = f"No {in_words(clause_type)} clause was found."
    if denials := contract.findings.denied[clause_type]:
        return Breach(f"{reason} This clause says the opposite.", confidence, denials[0].clause)
    return Breach(reason, confidence)


def _check_values(rule: Rule, clauses: list[pb.Clause]) -> Verdict:
    name, valued = in_words(rule.clause), [each for each in clauses if each.value]
    if not valued:
        return unchecked(f"No value could be read from the {name} clause.")
    judged = [(each, _fault(each.value, rule.check)) for each in valued]
    if breaches := [
        Breach(f"The {name} clause gives {each.value}, {fault}.", each.confidence, each)
        for each, fault in judged
        if fault
    ]:
        return flagged(*breaches)
    if other := next((each for each, fault in judged if fault is None), None):
        return unchecked(f"The {name} clause gives {other.value}, and the rule is in another currency.")
    return PASSED


def _fault(value: str, check: Check) -> str | None:
    """Empty when there is none, and None when the two cannot be compared."""
    listed = [*check.one_of, *check.none_of]
    if (found := quantity(value)) is None:
        is_listed = is_among(value, listed)
    else:
        bounds = {text: bound for text in (*listed, check.at_least, check.at_most) if (bound := quantity(text))}
        if not all(_comparable(found, bound) for bound in bounds.values()):
            return None
        if check.at_least and found.size < bounds[check.at_least].size:
            return f"which is less than {check.at_least}"
        if check.at_most and found.size > bounds[check.at_most].size:
            return f"which is more than {check.at_most}"
        is_listed = any(bounds[text].size == found.size for text in listed)
    if check.one_of and not is_listed:
        return f"which is not one of: {', '.join(listed)}"
    return "which the playbook rules out" if check.none_of and is_listed else ""


def _comparable(found: Duration | Amount, bound: Duration | Amount) -> bool:
    return not (isinstance(found, Amount) and isinstance(bound, Amount)) or bound.currency in ("", found.currency)
