"""The words of names, in a form that does not depend on letter case, accents or a possessive."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

# Initials with dots between them, as in "e.l.f." and "S.A.", are one word.
WORD = re.compile(r"(?P<word>(?:[^\W\d_][./])+[^\W\d_](?![^\W_])|[^\W_]+)(?P<possessive>\.?['’][sS]?(?![^\W_]))?")
LEGAL_FORMS = frozenset(
    [
        "inc",
        "incorporated",
        "corp",
        "corporation",
        "co",
        "company",
        "ltd",
        "ltda",
        "limited",
        "llc",
        "llp",
        "lp",
        "plc",
        "gmbh",
        "ag",
        "kg",
        "sa",
        "sas",
        "spa",
        "srl",
        "sarl",
        "nv",
        "bv",
        "na",
        "ab",
        "oy",
        "pty",
        "pte",
    ]
)
CONNECTORS = frozenset(["and", "of", "for", "de", "the"])
# Profiles are indexed by this many letters of a word, so "distributor" is found beside "distribution".
KEY_LETTERS = 6


def folded(word: str) -> str:
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))
    return plain.replace("licenc", "licens")


def name_words(text: str) -> list[str]:
    return [folded(found["word"]) for found in WORD.finditer(unicodedata.normalize("NFC", text))]


def telling_words(name: str) -> list[str]:
    """Those that tell one name from another."""
    return [word for word in name_words(name) if word not in LEGAL_FORMS and word not in CONNECTORS]


def word_key(word: str) -> str:
    return word.removesuffix("s")[:KEY_LETTERS] or word


def is_ordinary(word: str) -> bool:
    """Whether a folded word is a number, a place or a word of the dictionary, and so no name by itself."""
    return word.isdigit() or word in _ordinary_words()


@cache
def _ordinary_words() -> frozenset[str]:
    return frozenset((files(__package__) / "ordinary_words.txt").read_text("utf-8").split())
