"""The day on which a contract's first term ends."""

import re
import textwrap
from datetime import date

from citebus.contracts.quantities import Duration, Found, durations, in_digits
from citebus.contracts.renewals import PERPETUAL
from citebus.v1.flags_pb2 import Fact

from ..values import OPEN_ENDED, first_term, words
from .named_days import named_day
from .start import BEGINS, day_meant
from .wording import Span, Wording

_END_LABEL = words(
    r"(?:(?:initial|subscription|contract|service|term|order) ){0,2}"
    r"(?:(?:end|expiry|expiration)(?: date)?|termination date)"
)
_TERM_LABEL = words(r"(?:(?:initial|subscription|contract|minimum|order) ){0,2}(?:term|duration)(?: length)?")
_ENDS = words(
    r"(?:\b(?:until|till|through|to|end\w*|expir\w*|terminat\w*|conclud\w*|later than"
    r"|(?:earli|lat)er of)\b[^.;]{0,35}|[-–] ?)$"
)
_END_OF_YEAR = words(r"\b(?:until|through|at) the end of (?:the )?(?:calendar )?(?:year )?((?:19|20)\d\d)\b")
_ENDS_ON_NAMED_DAY = re.compile(
    r"(?i:until|through|(?:end|expire|terminate)s? on) the ((?:[A-Z]\w+ ){0,2}(?:Expir\w+|End|Termination) Date)"
)
# The contract or its term is the subject of the sentence.
_SAYS_HOW_LONG = words(
    r"(?:^|[.,;:)] |\bterm )(?:[\d.]+ )?(?:this (?:\w+ )?(?:agreement|contract|lease)|the (?:initial )?term)\b"
    r"(?:[^.;]{0,200}?\b(?:continues?|remains?|runs?|lasts?|expires?|commences?|begins?|term of)|"
    r"(?: of this \w+)? (?:is|shall be|will be) (?:for|\w+ (?:\(\d+\) )?(?:year|month)))"
)
_AFTER_THE_FIRST_TERM = words(r"[\W\d]*(?:after|following|thereafter|upon)\b")
_UNTIL_ENDED = words(r"unless (?:\w+ ){0,2}terminated")
_OTHER_END = words(
    r"\[[*\W]|\*\*|_{3}|\b(?:year|month)s?\b|\buntil\b|expir|so long as|complet|for the (?:duration|(?:initial )?term)"
)
_COUNTED_FROM = words(
    r"^\)?(?: period| term)?(?: ?\([^()]*\))?,? (?:from(?: and \w+)?|after|following|(?:as )?of|with effect from"
    r"|(?:which )?(?:commenc|begin|start)\w+(?: (?:up)?on| from| with| as of| at)?) (.{3,120})"
)
_STARTS_ON = words(
    r"\b(?:commenc\w+|begin\w*|start\w*|effective|takes? effect|into (?:force|effect))"
    r" (?:(?:up)?on|from|as of|with|(?=when|once|after)) ?(.{3,120})"
)


def expiry(wording: Wording, effective: Fact) -> Fact:
    if fact := _in_a_form(wording, effective):
        return fact
    for span in wording.places("expiration_date"):
        if fact := _in_prose(wording, span, effective):
            return fact
    # The clause model misses some, above all where one sentence also says how the contract renews.
    for span in wording.sentences:
        if not _SAYS_HOW_LONG.search(wording.at(span)) or _AFTER_THE_FIRST_TERM.match(wording.at(span)):
            continue
        fact = _in_prose(wording, span, effective)
        if fact and fact.value not in ("", PERPETUAL):
            return fact
    return wording.unread("expiration_date")


def _in_a_form(wording: Wording, effective: Fact) -> Fact | None:
    ends = [(each, field.span) for field in wording.labelled(_END_LABEL) for each in wording.dates(field.value)]
    if len({each.value for each, _ in ends}) > 1:
        return wording.fact("", ends[0][1], "The contract gives several end dates.")
    if ends:
        return wording.day(*ends[0])
    for field in wording.labelled(_TERM_LABEL):
        term = next(durations(field.value), None)
        if term and not term.before.strip():
            return _counted(wording, term, field.span, effective)
    return None


def _in_prose(wording: Wording, span: Span, effective: Fact) -> Fact | None:
    text = wording.at(span)
    for each in wording.dates(text):
        if _ENDS.search(each.before[-50:]) and not BEGINS.search(each.before[-30:]):
            return wording.day(each, span)
    if year := _END_OF_YEAR.search(text):
        return wording.fact(date(int(year[1]), 12, 31), span)
    if (named := _ENDS_ON_NAMED_DAY.search(text)) and (fact := named_day(wording, named[1])):
        return fact
    if (term := first_term(text)) and not OPEN_ENDED.search(term.before):
        return _counted(wording, term, span, effective)
    if _has_no_end(text):
        return wording.fact(PERPETUAL, span, "It runs until a party ends it.")
    return None


def _has_no_end(text: str) -> bool:
    if open_end := OPEN_ENDED.search(text):
        before = text[: open_end.start()]
        # "Thereafter" follows a first term, even one whose length could not be read.
        return not re.search(r"(?i)thereafter|initial term", before) or not re.search(r"(?i)year|month|\*", before)
    return bool(_UNTIL_ENDED.search(text) and not _OTHER_END.search(text))


def _counted(wording: Wording, term: Found[Duration], span: Span, effective: Fact) -> Fact:
    phrase = _start_phrase(wording, term, span)
    start = day_meant(wording, phrase, effective) if phrase else effective
    if start is None:
        event = textwrap.shorten(re.split(r"[.,;(]| and\b| unless ", phrase)[0], 70, placeholder=" …")
        return wording.fact("", span, f"It lasts {term.value} from {event}, and that day is not known.")
    if start.value:
        end = term.value.after(date.fromisoformat(start.value))
        fact = wording.fact(end, span, f"{term.value} from {start.value}.")
    else:
        fact = wording.fact("", span, f"It lasts {term.value}, from a day that is not known.")
    fact.ambiguous = start.ambiguous
    if start.value == effective.value:
        fact.length = str(term.value)
    return fact


def _start_phrase(wording: Wording, term: Found[Duration], span: Span) -> str:
    """The words that say when the term starts: after its length, before it, or earlier in its clause."""
    if counted_from := _COUNTED_FROM.search(term.after):
        return counted_from[1]
    earlier = [wording.at(each) for each in wording.clause_around(span, "expiration_date") if each[1] <= span[0]]
    for text in term.before, in_digits(earlier[-1]) if earlier else "":
        if starts := _STARTS_ON.search(text):
            return starts[1]
    return ""
