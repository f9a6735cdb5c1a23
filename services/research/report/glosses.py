"""Spells out the abbreviations of a quoted sentence, from where its own abstract defines them."""

import re

from citebus.v1.papers_pb2 import Paper, Quote

MOST_GLOSSES = 3
_DEFINITION = re.compile(r"[(\[]([A-Za-z][\w-]{1,9}?)s?[)\];,]")


def glosses(paper: Paper, quote: Quote) -> list[str]:
    """Such as "PTH: parathyroid hormone"."""
    found = {}
    for definition in _DEFINITION.finditer(paper.abstract, 0, quote.start):
        short = definition[1]
        is_used = re.search(rf"(?<![\w(-]){re.escape(short)}s?\b", quote.text)
        if (
            is_used
            and sum(map(str.isupper, short)) > 1
            and (long := _long_form(short, paper.abstract[: definition.start()]))
        ):
            found[short] = f"{short}: {long}"
    return list(found.values())[:MOST_GLOSSES]


def _long_form(short: str, before: str) -> str:
    """The fewest last words that start with its first letter and hold the others in order (Schwartz and Hearst)."""
    letters, words = [each for each in short.lower() if each.isalnum()], re.split(r"[.;:()]\s", before)[-1].split()
    for count in range(1, len(letters) + 3):
        candidate = " ".join(words[-count:])
        rest = iter(candidate.lower())
        if candidate.lower().startswith(letters[0]) and all(letter in rest for letter in letters):
            return candidate
    return ""
