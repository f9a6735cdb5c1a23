"""Reads the condition of a list or a count. A word such as "not" or "over" turns its meaning round, and an embedding
hardly moves for it, so these are read as words.
"""

import re

from citebus.contracts.clause_types import known_types
from citebus.contracts.jurisdictions import place_in
from citebus.contracts.quantities import Amount, Duration, Found, amounts, durations
from citebus.profiles.kinds import noun_of
from citebus.text.words import content_terms
from citebus.v1.answering_pb2 import Intent


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NEGATION = _words(
    r"\b(?:no|not|cannot|never|without|lack\w*|missing|silent|omit\w*|other than|outside|except)\b|n['’]t\b"
)
# These have a negation in them, and name a clause or a bound.
_NO_NEGATION = _words(
    r"\bwithout (?:[\w'’]+ ){0,4}?(?:cause|reason|consent|approval|permission|breach|fault)\b|\bfor no reason"
    r"|\bno[- ](?:solicit|poach|hire|challenge)|\bnot to (?:sue|compete|solicit|renew|disparage)"
    r"|\bnot? (?:more|less|longer|shorter|fewer) than|\boutside the cap"
)
# A contract with a clause of these types forbids something, so those that allow it are the ones without.
_FORBIDDING = {
    "anti_assignment",
    "non_compete",
    "no_solicit_of_employees",
    "no_solicit_of_customers",
    "non_disparagement",
}
_ALLOWS = _words(r"\b(?:can|cannot|may|allow\w*|permit\w*|lets?|free|freely|(?<!non-)(?:assignable|transferable))\b")
_FORBIDS = _words(
    r"\b(?:only|restrict|prohibit|forbid|ban|bar|need|requir|stop|prevent"
    r"|clause|provision|with consent)"
)
_NON_EXCLUSIVE = _words(r"\bnon-? ?exclusive")
_COMPARATORS = {
    "<=": _words(
        r"(?:at most|not? (?:more|longer) than|up to|within) $|^['’]?(?: notice)? or (?:less|fewer|shorter|under)"
    ),
    ">=": _words(r"(?:at least|not? (?:less|shorter|fewer) than) $|^['’]?(?: notice)? or (?:more|longer|over|above)"),
    ">": _words(r"(?:(?:more|longer|greater|higher) than|over|above|exceed\w*|beyond) $"),
    "<": _words(r"(?:(?:less|shorter|lower|fewer) than|under|below) $"),
}
_TIME_OR_RANK = _words(
    r"\b(?:(?:next|this|last|coming) (?:\w+ )?(?:year|quarter|month|week|day)s?|(?:19|20)\d\d|soon|already|expired"
    r"|still|today|highest|lowest|longest|shortest|largest|smallest|earliest|latest|first to)\b"
)
# What is left of a question without these is what it is about.
_ASKING = set(
    content_terms("""
        all across between clause compare contain count cover currently deal differ difference every exist find give
        include lack list many mention missing name no not don doesn number one provision refer section show silent
        talk term total use versus vs without word party document them those
    """)
)


def topic_words(question: str) -> str:
    words = re.findall(r"[\w'’-]+", question)
    return " ".join(word for word in words if set(content_terms(word)) - _ASKING and not noun_of(word.lower()))


def read_condition(question: str, intent: Intent) -> None:
    """Fills in the intent's negation and value, or says which part of the question cannot be checked."""
    if not intent.clause_types and place_in(question) and re.search(r"(?i)\blaws?\b", question):
        intent.clause_types.append("governing_law")
    kind = intent.clause_types[0] if intent.clause_types else ""
    intent.negated = _is_negated(question, kind)
    quantities: list[Found[Duration] | Found[Amount]] = [*durations(question), *amounts(question)]
    if unchecked := _TIME_OR_RANK.search(question):
        intent.unchecked = unchecked[0]
    elif not kind:
        intent.words = topic_words(question)
        intent.unchecked = str(quantities[0].value) if quantities else ""
    elif place := place_in(question):
        if kind == "governing_law":
            intent.value = place
        else:
            intent.unchecked = place
    elif quantities:
        _compare(intent, kind, quantities)
    elif kind == "governing_law" and (unknown := _unknown_place(question)):
        intent.unchecked = unknown
    elif figure := re.search(r"\S*\d\S*", question):
        intent.unchecked = figure[0].rstrip("?.")


def _is_negated(question: str, kind: str) -> bool:
    plain = _NO_NEGATION.sub(" ", question)
    negated = bool(_NEGATION.search(plain))
    if kind in _FORBIDDING and _ALLOWS.search(plain) and not _FORBIDS.search(plain):
        return not negated
    if kind == "exclusivity" and _NON_EXCLUSIVE.search(plain):
        return not negated
    return negated


def _compare(intent: Intent, kind: str, quantities: list[Found[Duration] | Found[Amount]]) -> None:
    first, wanted = quantities[0], known_types()[kind].value if kind in known_types() else ""
    is_of_its_kind = wanted == ("duration" if isinstance(first.value, Duration) else "amount")
    # "Expire within 90 days" counts from today, and is no length of a term.
    from_today = kind in ("expiration_date", "renewal_term") and re.search(r"(?i)\b(?:within|in) $", first.before)
    if len(quantities) > 1 or not is_of_its_kind or from_today:
        intent.unchecked = str(first.value)
        return
    intent.value = str(first.value)
    around = (sign for sign, words in _COMPARATORS.items() if words.search(first.before) or words.match(first.after))
    intent.comparator = next(around, "=")


def _unknown_place(question: str) -> str:
    """The words of "governed by Ruritanian law" that say which law."""
    about_law = set(content_terms("govern governing law choice applicable jurisdiction specify state choose"))
    return " ".join(word for word in topic_words(question).split() if set(content_terms(word)) - about_law)
