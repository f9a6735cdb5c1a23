"""Whether a contract renews, for how long, and how often."""

import re
from dataclasses import dataclass, field

from citebus.contracts.quantities import Duration, Found, durations
from citebus.contracts.renewals import NONE, PERPETUAL
from citebus.v1.flags_pb2 import Fact

from ..values import OPEN_ENDED, first_term, renewal_terms, words
from .wording import Span, Wording

MOST_RENEWALS = 50

_LABEL = words(r"(?:auto(?:matic)?[- ]?)?renew(?:al|s)?(?: term| period| automatically)?\??")
_SPEAKS_OF_RENEWAL = words(
    r"renew|extend|extension|roll|continu|thereafter|successive|additional|month.to.month|year.to.year"
)
# What would prevent a renewal says nothing of how it comes about.
_UNLESS = words(r"\bunless\b.*?(?:, (?=(?:this|the) (?:\w+ )?(?:agreement|contract|term)\b|it\b|and\b)|$)")
_NOT_BY_ITSELF = words(
    r"\b(?:not|never|no)\b(?: be| have an?y?)?(?: subject to)? "
    r"(?:auto\w*[- ]?(?:be )?)?(?:renew|extend|extension|roll)|\bno right (?:of|to) renew"
)
_AUTOMATIC = words(r"automatic|auto-?renew|evergreen|tacit")
_BY_ITSELF = words(
    r"\b(?:shall|will)(?: \w+){0,2} (?:renew|extend|continue|roll|be effective)|\b(?:renews|continues|rolls)\b"
)
_BY_CHOICE = words(
    r"\b(?:may|can|option|elects?|requests?|exercises?)\b|mutual|agree(?:s|d)? (?:to|in|by)|agreement of"
)
_SAME_AGAIN = words(r"(?:same|equal|like)\s+(?:duration|length|period)")
_HOW_MANY = words(
    r"\b(?:(?P<count>\d{1,2})(?: \(\d+\))?|an?|another|single)"
    r"(?:(?: (?:additional|further|subsequent|successive|consecutive|renewal|extension|more),?)+"
    r"(?: (?:terms?|periods?) (?:each )?of)?| (?:terms?|periods?) of|(?<=\))) \(?$"
)
_AFTER_THAT = words(r"thereafter|\bthen\b(?![- ]current)|followed by|after that")
_AND_AFTER_THAT = words(r"\bthen\b(?![- ]current)|followed by|and thereafter")
_AGAIN = words(r"\beach\b|every|or more|from time to time|thereafter|then[- ]current|any (?:renewal|extension)")


@dataclass
class Renewal:
    fact: Fact
    automatic: bool = False
    # In order. The last is repeated without end, if the contract repeats.
    lengths: list[Duration] = field(default_factory=list)
    repeats: bool = False


def renewal(wording: Wording) -> Renewal:
    if found := _in_a_form(wording):
        return found
    for span in wording.sentences_of("renewal_term"):
        others = [each for each in wording.clause_around(span, "renewal_term") if each != span]
        for sentence in span, *others:
            if found := _in_prose(wording, sentence):
                return found
    if denials := _denials(wording):
        by_choice = _BY_CHOICE.search(wording.at(denials[0])) and _in_prose(wording, denials[0])
        return by_choice or Renewal(wording.fact(NONE, denials[0], "It says that it does not renew."))
    fact = wording.unread("renewal_term")
    return Renewal(fact, automatic=_is_automatic(" ".join(fact.quote.split())), repeats=bool(fact.quote))


def _denials(wording: Wording) -> list[Span]:
    denied = [(each.start, each.end) for each in wording.findings.denied["renewal_term"]]
    nearby = [*wording.sentences_of("renewal_term"), *wording.places("expiration_date")]
    return denied + [span for span in nearby if _NOT_BY_ITSELF.search(_UNLESS.sub("", wording.at(span)))]


def _in_a_form(wording: Wording) -> Renewal | None:
    """One field may say whether it renews, and another for how long."""
    fields = wording.labelled(_LABEL)
    if not fields:
        return None
    span = fields[0].span
    if re.match(r"(?i)(?:no|none|off|not applicable|n/a)\b", fields[0].value):
        return Renewal(wording.fact(NONE, span, "It says that it does not renew."))
    said = " ".join(f"{each.label} {each.value}" for each in fields)
    automatic = bool(re.search(r"(?i)\bauto|\byes\b", said)) and not _NOT_BY_ITSELF.search(said)
    for each in fields:
        if length := next(durations(each.value), None):
            return Renewal(wording.fact(length.value, each.span), automatic, [length.value], True)
    if automatic and not wording.sentences_of("renewal_term"):
        return Renewal(wording.fact("", span, "The length of a renewal is not given."), automatic, repeats=True)
    return None


def _in_prose(wording: Wording, span: Span) -> Renewal | None:
    text = wording.at(span)
    if not _SPEAKS_OF_RENEWAL.search(text):
        return None
    if not (terms := renewal_terms(text)):
        return _without_a_length(wording, span)
    found = Renewal(Fact(), _is_automatic(text))
    _add(found, terms, text)
    clause = wording.clause_around(span, "renewal_term")
    later = [each for each in clause if each[0] >= span[1]]
    earlier = [each for each in clause if each[1] <= span[0]]
    # "It renews for three years. After that, it renews for two."
    if later and not found.repeats:
        following = wording.at(later[0])
        more = renewal_terms(following)
        if more and _is_automatic(following) == found.automatic:
            _add(found, more, following)
            span = span[0], later[0][1]
    if earlier and found.automatic:
        preceding = wording.at(earlier[-1])
        first = Renewal(Fact(), _is_automatic(preceding))
        _add(first, renewal_terms(preceding), preceding)
        if first.lengths and not first.repeats and first.automatic:
            found.lengths[:0] = first.lengths
            span = earlier[-1][0], span[1]
    found.fact = wording.fact(", then ".join(dict.fromkeys(map(str, found.lengths))), span)
    return found


def _add(found: Renewal, terms: list[Found[Duration]], text: str) -> None:
    """A length that has no number of times is repeated without end, so that none can follow it."""
    for position, term in enumerate(terms):
        if position and not _AFTER_THAT.search(term.before + term.after[:40]):
            return
        how_many = _HOW_MANY.search(term.before)
        is_plural = re.match(r"(?i)\)? (?:\w+ )?(?:terms|periods)", term.after) and not (how_many and how_many["count"])
        if not how_many or is_plural:
            is_followed = position + 1 < len(terms) and _AND_AFTER_THAT.search(term.after)
            found.lengths.append(term.value)
            found.repeats = not is_followed
        else:
            found.lengths += [term.value] * min(int(how_many["count"] or 1), MOST_RENEWALS)
            is_last = position + 1 == len(terms)
            found.repeats = is_last and int(how_many["count"] or 1) == 1 and bool(_AGAIN.search(text))
        if found.repeats:
            return


def _without_a_length(wording: Wording, span: Span) -> Renewal | None:
    text = wording.at(span)
    if _SAME_AGAIN.search(text):
        for place in wording.places("expiration_date"):
            if first := first_term(wording.at(place)):
                fact = wording.fact(first.value, span, "As long as the first term.")
                return Renewal(fact, _is_automatic(text), [first.value], repeats=True)
    if OPEN_ENDED.search(text):
        return Renewal(wording.fact(PERPETUAL, span), _is_automatic(text))
    return None


def says_automatic(sentence: str) -> bool:
    """In so many words."""
    return bool(_AUTOMATIC.search(sentence)) and _is_automatic(sentence)


def _is_automatic(sentence: str) -> bool:
    said = _UNLESS.sub("", sentence)
    if _NOT_BY_ITSELF.search(said):
        return False
    return bool(_AUTOMATIC.search(said) or (_BY_ITSELF.search(said) and not _BY_CHOICE.search(said)))
