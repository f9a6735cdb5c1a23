"""Authors' names, as databases and reference managers write them."""

import re

from citebus.v1.papers_pb2 import Author

_BODY = re.compile(
    r"(?i)\b(?:group|consortium|committee|collaborat\w+|investigators|trialists|society|association|organi[sz]ation|"
    r"institute|network|team|council|university|agency|foundation|force|panel|cent(?:er|re)s?|initiative|college)\b"
)
_NOBODY = re.compile(r"(?i)\W*(?:et\.? al|others|anon(?:ymous)?|unknown|no authors? (?:name available|listed)|n/a|)\W*")
_PARTICLES = frozenset(["al", "bin", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la", "le"])
_PARTICLES |= {"ten", "ter", "van", "von"}
_SUFFIX = re.compile(r",? (?:Jr|Sr|2nd|3rd|III)\b\.?")
# Scopus puts each author's number after the name.
_NUMBER = re.compile(r" ?\(\d{5,}\)")
LONGEST_LIST, LONGEST_NAME = 200_000, 300


def authors_in(text: str) -> list[Author]:
    """Of a cell that holds them all."""
    text = _SUFFIX.sub("", _NUMBER.sub("", re.sub(r"[^\S\n]+", " ", text[:LONGEST_LIST]))).strip()
    if separator := next((each for each in ";|\n" if each in text), ""):
        return named(text.split(separator))
    parts = re.split(r",? +(?:and|AND|&) +", text)
    # "Sleep and Memory Study Group" is one author.
    if len(parts) > 1 and _BODY.search(parts[-1]) and not _is_a_person(lead := parts[-2].rpartition(",")[2].strip()):
        parts[-2:] = [parts[-2].removesuffix(lead), f"{lead} and {parts[-1]}"]
    return named([name for part in parts for name in _between_commas(part)])


def _is_a_person(text: str) -> bool:
    return " " in text or _are_initials(text)


def named(names: list[str]) -> list[Author]:
    return [author(name) for name in names if not _NOBODY.fullmatch(name[:LONGEST_NAME])]


def _between_commas(text: str) -> list[str]:
    """A comma may part two people ("Liu Q, Yu N"), or a family name from the given ones ("Liu, Q., Yu, N.")."""
    pieces = [piece.strip() for piece in text.split(",") if piece.strip()]
    if len(pieces) == 2 and not all(" " in piece and _are_initials(piece.split()[-1]) for piece in pieces):
        two_people = all(" " in piece and piece.split()[0].lower() not in _PARTICLES for piece in pieces)
        return pieces if two_people and "." not in pieces[1] and not _are_initials(pieces[1]) else [text]
    names: list[str] = []
    for piece in pieces:
        if names and "," not in names[-1] and (_are_initials(piece) or " " not in names[-1]):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names


def author(name: str) -> Author:
    name = " ".join(name[:LONGEST_NAME].split())
    # In RIS, a comma at the end marks the name of a body.
    if name.endswith(",") and not _are_initials(name.rstrip(",").rpartition(",")[2]):
        return Author(family=name[:-1])
    family, comma, given = _SUFFIX.sub("", name).strip(" ,").partition(",")
    if comma:
        return person(family, given)
    words = family.split()
    if len(words) < 2 or _BODY.search(name):
        return Author(family=family)
    if _are_initials(words[-1]) and not (_are_initials(words[0]) and "." in words[0]):
        first = next(place for place in range(1, len(words)) if _are_initials(" ".join(words[place:])))
        return person(" ".join(words[:first]), " ".join(words[first:]))
    first = next((place for place, word in enumerate(words) if place and word.lower() in _PARTICLES), len(words) - 1)
    return person(" ".join(words[first:]), " ".join(words[:first]))


def person(family: str, given: str) -> Author:
    family, given = " ".join(family.split()), " ".join(given.split())
    if _are_initials(given) and "." not in given and "-" not in given:
        given = " ".join(f"{letter}." for letter in given.replace(" ", ""))
    return Author(family=family or given, given=given if family else "")


def _are_initials(text: str) -> bool:
    pieces = re.findall(r"[^\W\d_]+", text)
    return text.isupper() and all(len(piece) <= 3 for piece in pieces) and sum(map(len, pieces)) <= 4


def inverted(name: Author) -> str:
    return f"{name.family}, {name.given}" if name.given else name.family
