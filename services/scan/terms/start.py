"""The day on which a contract takes effect, and the day from which its first term is counted."""

import re

from citebus.contracts.parties import OPENING_CHARACTERS
from citebus.v1.flags_pb2 import Fact

from ..values import words
from .named_days import definition, named_day
from .wording import Wording

EFFECTIVE_DATE = "effective date"
START_DATE = r"(?:(?:commencement|start) date|contract start)"
HEAD_CHARACTERS = 1500
PREAMBLE_CHARACTERS = 5000

BEGINS = words(r"(?:commenc|begin|start|effective|force|from)\w*(?: as of| (?:up)?on| from)?(?: the)? $")
_STARTING = words(r"effective|commenc|into force")
_CONTRACT_BEGINS = words(
    r"this (?:agreement|contract) (?:\w+ ){0,2}(?:commenc|begin|start|effective|come into)[^.;]{0,30}$"
)
_TAKES_EFFECT = words(
    r"(?:effective|takes effect|with effect|in(?:to)? force)(?: as)?(?: of| on| from)?(?: this| the)?,? $"
)
_MADE = words(r"\b(?:dated?|made|entered into|executed|signed|as of)\b[^.;]{0,40}$")
_ITSELF = words(r"\bthis\b[^.;]{0,80}\b(?:agreement|contract|amendment|addendum|lease|licen[cs]e|order|deed)")
_OWN_DAY = words(
    r"^\W*(?:the\W+)?(?:effective date|agreement date|(?:such|that|this) date|this (?:agreement|contract)"
    r"|(?:date|day)[^.;,]{0,25}(?:hereof|of this|of the (?:agreement|contract|lease)|first|above|below|written"
    r"|set (?:forth|out)))"
)
_SIGNING = words(r"^[^.;]{0,70}\b(?:sign(?:s|ed|ing|ature|atures)?|execut(?:es?|ed|ion))\b")
_SIGNED_ON = words(r"\bdated?(?: signed| of signature)?\W{0,4}$")
_DEFINED_DAY = re.compile(r"the [\"“]?((?:[A-Z][\w-]* ){1,3}(?:Date|Day))\b")


def effective_date(wording: Wording) -> Fact:
    """A contract that names none takes effect when it is made."""
    if fact := named_day(wording, EFFECTIVE_DATE) or named_day(wording, START_DATE):
        return fact
    meaning, span = definition(wording, EFFECTIVE_DATE) or ("", (0, 0))
    if _SIGNING.search(meaning) and (fact := _last_signature(wording)):
        return fact
    if meaning and not (_OWN_DAY.search(meaning) or _SIGNING.search(meaning) or wording.dates(meaning)):
        return wording.fact("", span, f"It is {meaning.strip()}, which is not known.")
    return _stated_start(wording) or _own_date(wording) or Fact(note="No date was found.")


def day_meant(wording: Wording, phrase: str, effective: Fact) -> Fact | None:
    """Of words such as "the Launch Date", from which a term runs. None for an event that has no date."""
    written = wording.dates(phrase)
    if written and len(written[0].before) < 15:
        return wording.day(written[0], (0, 0))
    if _OWN_DAY.search(phrase):
        return effective
    if defined := _DEFINED_DAY.match(phrase):
        name = re.escape(defined[1]).replace("\\ ", " ")
        if fact := named_day(wording, name):
            return fact
        phrase, _ = definition(wording, name) or ("", None)
    if _OWN_DAY.search(phrase) or _SIGNING.search(phrase):
        return effective
    return None


def _stated_start(wording: Wording) -> Fact | None:
    about_starting = wording.own_dates([span for span in wording.sentences if _STARTING.search(wording.text, *span)])
    in_term = wording.own_dates(list(wording.places("expiration_date"))[:2])
    in_term += [(span, each) for span, each in about_starting if _CONTRACT_BEGINS.search(each.before)]
    for span, each in in_term:
        if BEGINS.search(each.before[-90:]):
            return wording.day(each, span, "The day that the term begins.")
    for span, each in about_starting:
        is_of_the_whole = span[0] < PREAMBLE_CHARACTERS or _ITSELF.search(each.before[-120:]) or "Signed" in each.before
        if is_of_the_whole and _TAKES_EFFECT.search(each.before[-90:]):
            return wording.day(each, span)
    return None


def _own_date(wording: Wording) -> Fact | None:
    """A date further on is the contract's only where the contract speaks of itself."""
    opening = wording.own_dates([span for span in wording.sentences if span[0] < OPENING_CHARACTERS])
    for span, each in opening:
        is_of_the_whole = span[0] < HEAD_CHARACTERS or _ITSELF.search(each.before)
        if is_of_the_whole and _MADE.search(each.before[-90:]):
            return wording.day(each, span, "The contract's own date.")
    if opening and opening[0][0][0] < HEAD_CHARACTERS:
        span, each = opening[0]
        return wording.day(each, span, "The first date in the contract.")
    return _last_signature(wording)


def _last_signature(wording: Wording) -> Fact | None:
    labelled = [span for span in wording.sentences if re.search(r"\bD(?:ate|ATE)", wording.at(span))]
    signed = [(span, each) for span, each in wording.own_dates(labelled) if _SIGNED_ON.search(each.before[-30:])]
    signed = [(span, each) for span, each in signed if not re.search(r"\bdated\W*$", each.before)]
    if not signed:
        return None
    # An exhibit may have signatures of its own, so only the first block counts.
    block = [(span, each) for span, each in signed if span[0] < signed[0][0][1] + HEAD_CHARACTERS]
    span, last = max(block, key=lambda pair: pair[1].value)
    return wording.day(last, span, "The day of the last signature.")
