"""Picks a clause's value from the several durations or sums that it may hold."""

import re
from collections.abc import Callable

from citebus.contracts.jurisdictions import governing_law
from citebus.contracts.quantities import Duration, Found, amounts, durations


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NOTICE_AFTER = words(
    r"^['’]?\)?s?['’]? ?(?:of |in )?(?:(?:prior|advanced?|written|previous|calendar),? )*(?:notice|notification)"
    r"|^['’]? (?:prior|before|in advance|preceding|ahead of)"
)
_NOTICE_BEFORE = words(r"(?:notice|notif\w+)(?: period)?(?: in writing)? (?:of|is|shall be)(?: \w+){0,3} \(?$")
_NOTICE_NEAR = words(r"(?:notice|notif\w+)[^.;]{0,120}(?:at least|less than|later than|within|minimum of) \(?$")
_OPENS_WINDOW = words(r"(?:more|earlier|sooner|greater) than \(?$|at most \(?$")
_CLOSES_WINDOW = words(r"^ (?:and|to) \(?\d")
_RENEWAL = words(r"renew|extend|extension|successive|additional|subsequent|further|consecutive|thereafter|roll")
_RENEWAL_NEXT = words(
    r"(?:successive|additional|subsequent|further|consecutive|another|renew\w*|extend\w*|extension)[^.;]{0,45}$"
)
_FROM_ONE_TO_THE_NEXT = words(r"(month|year)[ -]to[ -]\1")
_FIRST_TERM = words(
    r"(?:initial|original|first)(?: term| period)?(?: of this \w+)?(?: of| shall be| is)? (?:\d+ )?\(?$"
    r"|^(?: \w+)? \((?:the )?[\"“]?initial term"
)
_LASTS = words(
    r"\b(?:for|terms?|period|duration|be|is|until|expir\w+|end\w*|terminates?|continu\w+|lasts?|the)\b:?"
    r"(?: (?:of|a|an|on|at|the|least|initial|minimum|date|that|is|after))* \(?$"
)
_WITHIN = words(r"\b(?:within|later than|due|payable|net|terms (?:are|of|is))\b[\w -]{0,20}\(?$")
OPEN_ENDED = words(
    r"perpetu|indefinite|(?:until|when)(?: it is| such time as it is| otherwise| earlier)? (?:terminated|cancel+ed)"
    r"|until (?:either|one|a) party (?:terminates|gives)"
)


def is_notice(found: Found[Duration]) -> bool:
    return bool(_NOTICE_AFTER.search(found.after) or _NOTICE_BEFORE.search(found.before[-80:]))


def notice_periods(text: str) -> list[Found[Duration]]:
    """Several where each party has its own. Of a window for notice, only the period at which it closes."""
    found = list(durations(text))
    notices = [each for each in found if is_notice(each) or _is_in_window(each)]
    notices = notices or [each for each in found if _NOTICE_NEAR.search(each.before[-200:])]
    deadlines = [each for each in notices if not _OPENS_WINDOW.search(each.before)] or notices
    if len(deadlines) > 1 and _CLOSES_WINDOW.search(deadlines[0].after) and "between" in deadlines[0].before[-30:]:
        return [min(deadlines[:2], key=lambda each: each.value.size)]
    return deadlines


def _is_in_window(found: Found[Duration]) -> bool:
    """The first period of "at least 90 days but not more than 120 days before"."""
    goes_on = re.match(r"(?i)\)?,? (?:and|but|nor|or|to)\b[\w ]{0,20}?(?= \d)", found.after)
    if not goes_on:
        return False
    following = next(durations(found.after), None)
    return bool(following and len(following.before) <= goes_on.end() + 8 and is_notice(following))


def notice_period(text: str) -> Duration | None:
    return max((each.value for each in notice_periods(text)), key=lambda each: each.size, default=None)


def renewal_terms(text: str) -> list[Found[Duration]]:
    def is_first_term(each: Found[Duration]) -> bool:
        return bool(_FIRST_TERM.search(each.before[-40:]) or _FIRST_TERM.search(each.after[:40]))

    terms = [each for each in durations(text) if not (is_notice(each) or _is_in_window(each) or is_first_term(each))]
    terms = [each for each in terms if not re.search(r"(?i)within (?:a period of )?(?:\d+ )?\(?$", each.before)]
    terms = [each for each in terms if not re.search(r"(?i)(?:earlier|later|less) than \(?$", each.before)]
    named = [each for each in terms if _RENEWAL_NEXT.search(each.before[-70:]) or _RENEWAL.search(each.after[:20])]
    if _FROM_ONE_TO_THE_NEXT.search(text):
        named = named or [each for each in terms if each.value.count == 1][-1:]
    return named or [each for each in terms if _RENEWAL.search(each.before)]


def renewal_term(text: str) -> Duration | None:
    return next((each.value for each in renewal_terms(text)), None)


def first_term(text: str) -> Found[Duration] | None:
    for each in durations(text):
        renews = _RENEWAL_NEXT.search(each.before[-70:]) and not _FIRST_TERM.search(each.before[-40:] + "(")
        is_extension = renews and not re.search(r"(?i)unless|initial|(?:shall|and) extend", each.before[-70:])
        is_length = _LASTS.search(each.before[-60:]) or re.match(r"(?i) (?:\w+ )?term\b", each.after)
        if is_length and not (is_notice(each) or is_extension):
            return each
    return None


def _duration(text: str) -> Duration | None:
    return next((each.value for each in durations(text)), None)


def _payment_term(text: str) -> Duration | None:
    text = re.sub(r"(?i)\bnet[ -](\d{1,3})\b(?! ?\(?\d*\)? ?days)", r"net \1 days", text)
    found = list(durations(text))
    # A longer period is more often that which a fee is for.
    deadlines = [each for each in found if "day" in each.value.unit] or [e for e in found if _WITHIN.search(e.before)]
    return next((each.value for each in deadlines), None)


_BY_KIND: dict[str, Callable[[str], object]] = {
    "duration": _duration,
    "amount": lambda text: next((each.value for each in amounts(text)), None),
    "jurisdiction": governing_law,
}
_BY_TYPE: dict[str, Callable[[str], object]] = {
    "renewal_term": renewal_term,
    "notice_period_to_terminate_renewal": notice_period,
    "termination_for_convenience": notice_period,
    "expiration_date": lambda text: (found := first_term(text)) and found.value,
    "payment_terms": _payment_term,
}


def value_of(clause_type: str, kind: str, texts: list[str]) -> str:
    """From the first of the texts that has one."""
    if not kind:
        return ""
    read = _BY_TYPE.get(clause_type, _BY_KIND[kind]) if kind == "duration" else _BY_KIND[kind]
    return str(next(filter(None, map(read, texts)), ""))
