"""By when a party must give notice, if the contract is not to renew."""

import re
from dataclasses import dataclass

from citebus.contracts.dates import DayOfYear, days_of_year
from citebus.contracts.quantities import Duration, durations
from citebus.v1.flags_pb2 import Fact

from ..values import notice_periods, words
from .wording import Span, Wording

NOTICE = "notice_period_to_terminate_renewal"

_LABEL = words(r"(?:(?:cancellation|termination|non-?renewal|renewal) )notice(?: period)?|notice period")
_GIVES_NOTICE = words(r"notice|notif|cancel")
_ABOUT_RENEWAL = words(
    r"renew|expir|anniversary|extend|extension|end of (?:the|any|such|that|each|a)\b|such notice|initial term"
)
_ABOUT_OTHER_THINGS = words(
    r"\b(?:price|fee|rate|charge)s? (?:increase|change|adjustment)|(?:increase|change|adjust)\w* (?:\w+ ){0,2}"
    r"(?:price|fee|rate|charge)|(?<!other than )(?:breach|default)"
)
_ABOUT_ENDING = words(r"non-? ?renew|not (?:\w+ ){0,3}(?:renew|extend)|\bunless\b")
_BY = words(r"\b(?:by|before|later than|prior to)(?: the)? $")


@dataclass
class Notice:
    fact: Fact
    # The day of the year by which notice is due, or from which the period is counted back.
    day: DayOfYear | None = None


def notice(wording: Wording, renewal: Fact) -> Notice:
    """The sentence that makes the contract renew is asked first, since its clause may hold other notices too."""
    for field in wording.labelled(_LABEL):
        if period := next(durations(field.value), None):
            return Notice(wording.fact(period.value, field.span))
    of_renewal = [span for span in wording.sentences if renewal.start <= span[0] < renewal.end]
    candidates = [*of_renewal, *wording.sentences_of(NOTICE)]
    nearby = [each for span in wording.sentences_of(NOTICE) for each in wording.clause_around(span, NOTICE)]
    nearby += [each for span in of_renewal for each in wording.clause_around(span, "renewal_term")]
    candidates += [span for span in nearby if _ABOUT_RENEWAL.search(wording.at(span))]
    for span in candidates:
        text = wording.at(span)
        if _ABOUT_OTHER_THINGS.search(text) and not _ABOUT_ENDING.search(text):
            continue
        if found := _in_sentence(wording, span):
            return found
    return Notice(wording.unread(NOTICE))


def _in_sentence(wording: Wording, span: Span) -> Notice | None:
    text = wording.at(span)
    periods = notice_periods(text)
    days = [each for each in days_of_year(text) if _BY.search(each.before) and _GIVES_NOTICE.search(text)]
    if not periods:
        if not days:
            return None
        return Notice(wording.fact(f"by {days[0].value}", span), days[0].value)
    longest: Duration = max((each.value for each in periods), key=lambda each: each.size)
    note = ""
    if len(lengths := list(dict.fromkeys(str(each.value) for each in periods))) > 1:
        note = f"The contract gives {' and '.join(lengths)}. The longest is used, so that no deadline is missed."
    counted_from = [
        each.value for each in days if re.search(r"(?i)(?:day|week|month)s?\W{1,3}(?:\w+ ){1,3}$", each.before)
    ]
    return Notice(wording.fact(longest, span, note), counted_from[0] if counted_from else None)
