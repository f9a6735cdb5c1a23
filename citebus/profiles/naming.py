"""The part of a profile that needs no other service: a document's kind, title, parties, date and names."""

import re
from collections import Counter
from collections.abc import Iterator

from citebus.contracts.dates import dates
from citebus.contracts.jurisdictions import spellings
from citebus.contracts.parties import find_parties
from citebus.formats.names import record_of
from citebus.profiles import kinds
from citebus.profiles.kinship import kinship_of
from citebus.text.names import LEGAL_FORMS, is_ordinary, name_words, telling_words
from citebus.text.words import content_terms
from citebus.v1 import profiles_pb2 as pb

OPENING_CHARACTERS = 3000
# How far a document is read to tell whether it is a contract, and for the names that it mentions.
SIGNS_CHARACTERS, MENTIONS_CHARACTERS = 20_000, 500_000
MOST_MENTIONS, LONGEST_NAME = 300, 200

_CONTRACT = r"agreement|contract|(?:sub)?lease|licen[cs]e|deed|undertaking|amendment|addendum|nda|msa"
_OF_ITSELF = re.compile(rf"(?i)\bthis (?:[\w&,-]+ ){{0,7}}?(?:{_CONTRACT})\b")
_BINDING = re.compile(
    r"(?i)\b(?:hereby|hereto|hereunder|hereinafter|the undersigned|(?:either|neither|each|receiving) party"
    r"|parties agree|governed by|entered into|is (?:made|dated)|shall)\b"
)
_CAPITALISED = r"(?:[A-ZÀ-Þ]|\d+[A-Za-z]|[a-z]{1,12}(?=[A-Z\d]|\.(?:com|net|[a-z]\.)))[\w&'’/+-]*(?:\.\w+)*"
_NAME = re.compile(
    rf"(?<![\w.]){_CAPITALISED}(?:\.? (?:(?:of|de|and|for|&) )?{_CAPITALISED}|, (?i:inc|ltd|llc|l\.?p)\b)*"
)
_TITLE = re.compile(
    r"(?P<this>\b(?i:this) )?(?:(?:[A-Z][\w&/-]*,?|and|of|&|-) ){1,9}?(?=[A-Z])"
    rf"(?i:agreement|contract|(?:{_CONTRACT})(?!(?:,? [\w&-]+){{0,3}} (?:agreement|contract)))\b"
)
_SPOKEN_OF = re.compile(rf"(?i)((?: [\w'’-]+){{1,3}}) (?:{_CONTRACT})s?\b")
_ROLE = re.compile(r"[^()\"“]{0,300}\([^()\"“]{0,60}[\"“]([^\"“”()]{2,40})[\"”]")
_AMENDS = re.compile(r"(?i)\b(?:amendment|addendum|side letter|deed of variation)\b")


def named_profile(file_name: str, title: str, text: str) -> pb.Profile:
    """`title` has the words of the file's name and the document's own title."""
    opening = _flat(text[:OPENING_CHARACTERS])
    profile = pb.Profile(state=pb.PROFILE_STATE_COMPLETE, title=title[:LONGEST_NAME])
    titles = [title] if record_of(file_name) else [title, file_name]
    if _is_contract(title, opening, text[:SIGNS_CHARACTERS]):
        profile.state, profile.is_contract = pb.PROFILE_STATE_NAMED, True
        own_titles = _own_titles(opening)
        titles += own_titles
        profile.title = next(iter(own_titles), title)[:LONGEST_NAME]
        _add_parties(profile, text, opening)
    elif not record_of(file_name):
        for mention in _mentions(_flat(text[:MENTIONS_CHARACTERS])):
            profile.names.add(text=mention, source=pb.NAME_SOURCE_MENTION)
    profile.kind = _kind(profile, title, opening)
    # Records come by the thousand, and people ask about what they say, not about one of them by name.
    if profile.kind != kinds.UNKNOWN or not record_of(file_name):
        for each in dict.fromkeys([*titles, *_other_names_of_kind(titles)]):
            profile.names.add(text=each, source=pb.NAME_SOURCE_TITLE)
    profile.date = _first_date(opening)
    if not record_of(file_name):
        profile.kinship.CopyFrom(kinship_of(profile, file_name, text))
    return profile


def _flat(text: str) -> str:
    """A line break inside a paragraph is a space, and a blank line still parts two names."""
    return "\n".join(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))


def _is_contract(title: str, opening: str, text: str) -> bool:
    """A contract speaks of itself as one, or is headed as one, and has words that bind."""
    if not re.search(_CONTRACT, f"{title} {text}".lower()):
        return False
    text = _flat(text)
    of_itself = len(_OF_ITSELF.findall(text))
    is_headed = bool(re.search(rf"(?i)\b(?:{_CONTRACT})\b", title) or _TITLE.search(opening, 0, 600))
    if not (of_itself or is_headed):
        return False
    binding = len(_BINDING.findall(text))
    if is_headed and (binding >= 3 or (of_itself > 0 and (binding > 0 or "between" in opening.lower()))):
        return True
    return of_itself + binding >= 5 and (of_itself >= 2 or binding >= 6)


def _own_titles(opening: str) -> list[str]:
    """The first title, and those after "this". Any other is that of another contract, unless this one amends it."""
    found = [each for each in _TITLE.finditer(opening) if len(name_words(each[0])) > 1 + bool(each["this"])]
    found = [each for each in found if name_words(each[0])[:-1] not in (["this"], ["the"])]
    amends = bool(_AMENDS.search(opening, 0, 400))
    own = [each for each in found if each is found[0] or each["this"] or (amends and each.start() < 1000)]
    return [each[0].removeprefix(each["this"] or "").strip() for each in own]


def _add_parties(profile: pb.Profile, text: str, opening: str) -> None:
    parties, start, end = find_parties(text)
    preamble = _flat(text[start : end + 400]) if parties else ""
    profile.parties.extend(party[:LONGEST_NAME] for party in parties)
    for name in dict.fromkeys([*parties, *_NAME.findall(f"{opening}\n{preamble}")]):
        if name not in parties and not _is_company(name):
            profile.names.add(text=name, source=pb.NAME_SOURCE_MENTION)
            continue
        role = _role_of(name, preamble or opening)
        profile.names.add(text=name, source=pb.NAME_SOURCE_PARTY, role=role)
        if not all(map(is_ordinary, name_words(role))):
            profile.names.add(text=role, source=pb.NAME_SOURCE_PARTY, role=role)


def _is_company(name: str) -> bool:
    """It ends in a legal form, and is not "a New York Corporation"."""
    telling = " ".join(telling_words(name))
    return bool(telling) and name_words(name)[-1] in LEGAL_FORMS and telling not in spellings()


def _role_of(party: str, preamble: str) -> str:
    for place in re.finditer(re.escape(party), preamble):
        if (role := _ROLE.match(preamble, place.end())) and " and " not in role[0][:8]:
            return role[1].strip(" ,.")
    return ""


def _mentions(text: str) -> list[str]:
    """The contracts that a text speaks of, and then the names that it uses most."""
    contracts = [each[0].strip() for each in _SPOKEN_OF.finditer(text) if content_terms(each[1].split()[-1])]
    names = Counter(_NAME.findall(text))
    proper = [name for name, _ in names.most_common() if not all(map(is_ordinary, name_words(name)))]
    return [each[:LONGEST_NAME] for each in dict.fromkeys([*contracts, *proper])][:MOST_MENTIONS]


def _other_names_of_kind(titles: list[str]) -> Iterator[str]:
    words = set(name_words(" ".join(titles)))
    for same in kinds.SAME_KIND:
        if any(words.issuperset(name.split()) for name in same):
            yield " ".join(same)


def _kind(profile: pb.Profile, title: str, opening: str) -> str:
    if profile.is_contract and (_AMENDS.search(title) or _AMENDS.search(opening, 0, 200)):
        return kinds.AMENDMENT
    of_itself = _OF_ITSELF.search(opening) if profile.is_contract else None
    nouns = [kinds.noun_of(word) for word in name_words(f"{of_itself[0] if of_itself else ''} {profile.title}")]
    wanted = kinds.CONTRACT_NOUNS | kinds.LOOSE_CONTRACT_NOUNS if profile.is_contract else kinds.OTHER_NOUNS
    fallback = "agreement" if profile.is_contract else kinds.UNKNOWN
    return next((noun for noun in reversed(nouns) if noun in wanted), fallback)


def _first_date(opening: str) -> str:
    """Of the first lines. A date that reads both ways, such as 03/04/2025, is left out."""
    lines = opening[:600]
    if not re.search(r"\b(?:19|20)\d\d\b", lines):
        return ""
    readings = {next((each.value for each in dates(lines, day_first=first)), None) for first in (True, False)}
    return str(readings.pop() or "") if len(readings) == 1 else ""
