"""Finds the changes that an amendment makes, and the clauses of the contract that they are made to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citebus.text.sentences import sentences_by_paragraph

Span = tuple[int, int]

LONGEST_CHANGE = 1400

_NUMBER = r"\d{1,2}(?:\.\d{1,2}){0,3}"
_PART = r"(?:\(\w{1,4}\))*"
_CLAUSES = re.compile(
    rf"(?i)(?:\b(?:sub-?)?(?:clause|section|article|paragraph)s?|§) ?"
    rf"({_NUMBER}{_PART}(?:(?:,| and|, and) {_NUMBER}{_PART})*)"
)
_CHANGES = re.compile(
    r"(?i)\b(?:amend|replac|delet|substitut|increas|reduc|decreas|chang|extend|add|insert|restat|modifi|revis|vari"
    r"|remov)(?:ed|ing)\b|\b(?:shall|will) (?:now )?read\b"
    r"|\b(?:replace|delete|insert|substitute|struck)\b|no longer appl"
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”")
_CLOSING = re.compile(r"(?i)\b(?:all other|except as|save as|in witness|counterparts|remains? in (?:full )?force)")
_REFERS = re.compile(r"(?i)(?:clause|section|article|paragraph|and|or|to|,)s? $")


@dataclass(frozen=True)
class Change:
    span: Span
    # The numbers of the clauses that it changes, such as "4.1".
    numbers: list[str]


def changes(amendment: str) -> list[Change]:
    """A change has its sentence, and the new wording that follows it."""
    found: list[Change] = []
    is_open = False
    for sentences in sentences_by_paragraph(amendment):
        # New wording follows in a paragraph of its own only after a colon.
        is_open = is_open and ":" in amendment[slice(*found[-1].span)] and not _ends_quote(amendment, found[-1].span)
        for start, end in sentences:
            sentence = " ".join(amendment[start:end].split())
            if numbers := _numbers_changed(sentence):
                found.append(Change((start, end), numbers))
                is_open = True
            elif is_open and not _CLOSING.search(sentence) and end - found[-1].span[0] <= LONGEST_CHANGE:
                found[-1] = Change((found[-1].span[0], end), found[-1].numbers)
            else:
                is_open = False
    return found


def may_be_a_change(clause: str) -> bool:
    """It is not the amendment's own small print, nor its promise that all else stays as it is."""
    return not (_CLOSING.search(clause) or re.search(r"(?i)this amendment (?:shall|will|is|may)\b", clause))


def only_deletes(change: str) -> bool:
    deletes = re.search(r"(?i)delet|remov|struck|no longer appl", change)
    return bool(deletes) and not re.search(r"(?i)replac|substitut|insert", change)


def _ends_quote(text: str, span: Span) -> bool:
    return text[slice(*span)].rstrip(".").endswith(('"', "”"))


def _numbers_changed(sentence: str) -> list[str]:
    """A clause that the new wording refers to is not changed."""
    instruction = re.split(r"[:\"“]", _QUOTED.sub("", sentence))[0]
    if not _CHANGES.search(instruction):
        return []
    listed = " ".join(each[1] for each in _CLAUSES.finditer(instruction))
    return re.findall(_NUMBER, re.sub(r"\(\w+\)", "", listed))


class NumberedClauses:
    """A contract's clauses, by the numbers that an amendment calls them."""

    def __init__(self, contract: str) -> None:
        self._headings = list(_headings(contract))
        self._length = len(contract)

    def span_of(self, number: str) -> Span | None:
        """With its subclauses. Where a table of contents has the number too, the clause is the longer of the two."""
        spans = []
        for position, (start, own) in enumerate(self._headings):
            if own == number:
                following = (at for at, other in self._headings[position + 1 :] if not other.startswith(f"{number}."))
                spans.append((start, next(following, self._length)))
        return max(spans[:2], key=lambda each: each[1] - each[0], default=None)


def _headings(contract: str) -> Iterator[tuple[int, str]]:
    """A number starts a line, or a sentence where the paragraphs have been run together."""
    starts = rf"(?m)(?:^[ \t]*(?i:section |clause |article )?|(?<=[.:;a-z] ))({_NUMBER})(\.?)\s+(?=[A-Z(\"“])"
    for found in re.finditer(starts, contract):
        starts_line = found.start() == 0 or contract[found.start() - 1] == "\n"
        is_reference = _REFERS.search(contract, max(found.start() - 12, 0), found.start())
        if starts_line or ("." in found[0] and not is_reference):
            yield found.start(), found[1]
