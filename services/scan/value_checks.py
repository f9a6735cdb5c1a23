"""Holds the value of a clause against a rule's bounds or list."""

import re
from collections.abc import Sequence

from citebus.contracts.jurisdictions import is_among
from citebus.contracts.quantities import Amount, Duration, quantity
from citebus.v1.playbooks_pb2 import Check, Rule

from .contract import Contract
from .finding import Finding
from .verdicts import PASSED, Breach, Verdict, flagged, in_words, unchecked

_DAYS_IN = {"month": 30, "quarter": 90, "year": 365}
_FROM_AN_END = re.compile(
    r"(?i)\bdays\W{0,2}(?:(?:after|from|following|of) )?(?:the )?"
    r"(?:(?:end|last day|close) of (?:the |each |that )?(?:calendar |fiscal )?(month|quarter|year)"
    r"|(month|quarter)[ -]end)"
)


def check_values(rule: Rule, findings: Sequence[Finding], contract: Contract) -> Verdict:
    name, valued = in_words(rule.clause), [each for each in findings if each.clause.value]
    if not valued:
        return unchecked(f"No value could be read from the {name} clause.")
    judged = [(each, _late_start(each, rule, contract) or _fault(each.clause.value, rule.check)) for each in valued]
    breaches = [
        Breach(f"The {name} clause gives {each.clause.value}, {fault}.", each.clause.confidence, each)
        for each, fault in judged
        if fault
    ]
    if breaches:
        return flagged(*breaches)
    if other := next((each for each, fault in judged if fault is None), None):
        return unchecked(f"The {name} clause gives {other.clause.value}, and the rule is in another currency.")
    return PASSED


def _late_start(finding: Finding, rule: Rule, contract: Contract) -> str:
    """An invoice that comes on the first day of a quarter waits for the whole quarter, and then for the period."""
    sentence, period, most = contract.words_of(finding), quantity(finding.clause.value), quantity(rule.check.at_most)
    from_an_end = _FROM_AN_END.search(sentence)
    if rule.clause != "payment_terms" or not (from_an_end and period and most and "invoice" in sentence.lower()):
        return ""
    unit = (from_an_end[1] or from_an_end[2]).lower()
    longest = period.size + _DAYS_IN[unit]
    if longest <= most.size:
        return ""
    return f"from the end of the {unit}. That is up to {longest:.0f} days, which is more than {rule.check.at_most}"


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
