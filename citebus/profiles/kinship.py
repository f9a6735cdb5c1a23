"""Reads what a document says about its place among others: that it is an amendment, an order, a draft or an edition."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from citebus.contracts.dates import dates
from citebus.profiles import kinds
from citebus.text.names import LEGAL_FORMS, name_words, telling_words
from citebus.text.sentences import sentences_by_paragraph
from citebus.v1 import links_pb2 as pb
from citebus.v1.profiles_pb2 import Profile

HEAD_CHARACTERS, OPENING_CHARACTERS = 400, 2500
LONGEST_QUOTE = 600

_HAS_EDITIONS = frozenset(["policy", "handbook", "manual", "guide", "guideline"])
_OF_ONE_COPY = re.compile(
    r"v?\d+\w{0,2}|edition|version|rev|revised|final|draft|signed|executed|copy|old|new|amended|restated|and|the|of"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
_DRAFT = re.compile(
    r"\bDRAFT\b|(?m:^\W*Draft\b)|(?i:\bnot for (?:signature|execution)\b|(?m:^\W*subject to contract\W*$))"
)
_SIGNED = re.compile(r"(?i)/s/|docusign envelope")
_AMENDS = re.compile(r"(?i)\b(?:amends?|var(?:y|ies)|supplements?|entered into|parties to|refers? to|dated)\b")
_ORDER = re.compile(
    r"(?i)(?:(?!agreement)[^.]){0,80}?\b(?:order form|statement of work|(?:work|purchase|service) order)\b"
)
_UNDER_A_CONTRACT = re.compile(
    r"(?i)\b(?:under|pursuant to|governed by|subject to|incorporates|part of)"
    r"\s+(?:the|that)\s[^.;]{0,80}\b(?:agreement|contract)\b"
)
_REPLACES = re.compile(r"(?i)\b(?:replace|supersede|restate)s?\b")
_IN_FORCE = re.compile(r"(?i)(?:in force|effective|effect|valid|applies)(?: date)?\W*(?:from|on|as of)?\W*$")
_NAMES_ITSELF = re.compile(r"(?i)\bthis (?:\w+ )?(?:amendment|addendum|letter|deed)")
_NAMES_A_CONTRACT = re.compile(r"(?i)\b(?:agreement|contract|lease)\b[^.;]{0,90}$")


def kinship_of(profile: Profile, file_name: str, text: str) -> pb.Kinship:
    """Empty for a document that can belong with no other."""
    opening = text[:OPENING_CHARACTERS]
    if profile.kind != kinds.AMENDMENT and _ORDER.match(opening) and _UNDER_A_CONTRACT.search(opening):
        kinship = _of_order(profile, opening)
    elif profile.is_contract:
        kinship = _of_contract(profile, opening)
    elif profile.kind in _HAS_EDITIONS:
        kinship = _of_edition(profile, opening)
    else:
        return pb.Kinship()
    marked = _DRAFT.search(text, 0, HEAD_CHARACTERS)
    if (marked or "draft" in name_words(PurePosixPath(file_name).name)) and not _SIGNED.search(text):
        kinship.role = pb.RELATION_DRAFT_OF
        kinship.ClearField("words")
        if marked:
            kinship.words.CopyFrom(_sentence_with(_DRAFT, opening))
    if kinship.role and not kinship.family:
        kinship.family = _family(["alone", *kinship.title_words])
    return kinship


def _of_contract(profile: Profile, opening: str) -> pb.Kinship:
    kinship = pb.Kinship(family=_family_of(profile.parties), title_words=_title_words(profile.title))
    found = list(dates(opening, day_first=True))
    if profile.kind != kinds.AMENDMENT:
        kinship.date = str(found[0].value) if found else ""
        if "restated" in name_words(profile.title):
            kinship.role = pb.RELATION_REPLACED_BY
            kinship.words.CopyFrom(_sentence_with(re.compile(r"(?i)\brestate"), opening))
        return kinship
    kinship.role = pb.RELATION_AMENDS
    kinship.title_words[:] = _title_words(opening)
    for each in found:
        if not kinship.date and _is_own_date(each.before):
            kinship.date = str(each.value)
        elif _NAMES_A_CONTRACT.search(each.before):
            kinship.named_dates.append(str(each.value))
    kinship.words.CopyFrom(_sentence_with(_AMENDS, opening))
    return kinship


def _of_order(profile: Profile, opening: str) -> pb.Kinship:
    """A form often names its parties only in a table."""
    companies = (each.text for each in profile.names if LEGAL_FORMS.intersection(name_words(each.text)[-1:]))
    family = _family_of(profile.parties) or _family_of(companies)
    kinship = pb.Kinship(family=family, role=pb.RELATION_ORDER_UNDER, title_words=_title_words(opening))
    for each in dates(opening, day_first=True):
        if _NAMES_A_CONTRACT.search(each.before):
            kinship.named_dates.append(str(each.value))
        elif not kinship.date:
            kinship.date = str(each.value)
    kinship.words.CopyFrom(_sentence_with(_UNDER_A_CONTRACT, opening))
    return kinship


def _family_of(parties: Iterable[str]) -> str:
    names = {" ".join(telling_words(party)) for party in parties}
    return _family(["parties", *sorted(names)]) if len(names) > 1 else ""


def _is_own_date(before: str) -> bool:
    """ "This Amendment to the Agreement is made on" is its own, and "to the Agreement dated" is not."""
    if not _NAMES_A_CONTRACT.search(before):
        return True
    return bool(
        _NAMES_ITSELF.search(before) and re.search(r"(?i)\bis (?:made|entered|effective|dated)[^.;]{0,50}$", before)
    )


def _of_edition(profile: Profile, opening: str) -> pb.Kinship:
    words = _title_words(profile.title)
    kinship = pb.Kinship(family=_family(["edition", *words]), role=pb.RELATION_REPLACED_BY, title_words=words)
    in_force = [each for each in dates(opening, day_first=True) if _IN_FORCE.search(each.before[-40:])]
    year = re.search(r"\b(?:19|20)\d\d\b", profile.title)
    if in_force:
        kinship.date = str(in_force[0].value)
    elif year:
        kinship.date = f"{year[0]}-01-01"
    else:
        kinship.date = profile.date
    words_on_it = _sentence_with(_REPLACES, opening)
    kinship.words.CopyFrom(words_on_it if words_on_it.quote else _sentence_with(re.compile(r"\b\d{4}\b"), opening))
    return kinship


def _title_words(title: str) -> list[str]:
    return sorted({word for word in name_words(title) if not _OF_ONE_COPY.fullmatch(word)})


def _family(words: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:24]


def _sentence_with(pattern: re.Pattern[str], opening: str) -> pb.LinkWords:
    for sentences in sentences_by_paragraph(opening):
        for start, end in sentences:
            if pattern.search(opening[start:end]):
                quote = opening[start:end][:LONGEST_QUOTE]
                return pb.LinkWords(quote=quote, start=start, end=start + len(quote))
    return pb.LinkWords()
