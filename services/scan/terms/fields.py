"""The values that an order form or a cover sheet gives under a label."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

LONGEST_LINE = 300

_LINE = re.compile(r"\S.*")
_LABEL = re.compile(r"[^\W\d][^.;:|\d]{2,45}")
_LABELLED = re.compile(rf"[\W\d]*({_LABEL.pattern}):\s+(\S.{{0,80}})")


@dataclass(frozen=True)
class Field:
    label: str
    value: str
    span: tuple[int, int]


def fields(text: str) -> Iterator[Field]:
    """A label stands before its value, as in "Term: 2 years" or "Term | 2 years", or at the head of its column."""
    names: list[str] = []
    names_start = 0
    for line in _LINE.finditer(text):
        cells = [cell.strip() for cell in line[0].split("|")]
        if len(line[0]) > LONGEST_LINE:
            names = []
        elif len(cells) == 1:
            names = []
            if labelled := _LABELLED.fullmatch(cells[0]):
                yield Field(labelled[1].strip(), labelled[2], line.span())
        elif not names and all(_LABEL.fullmatch(cell) for cell in cells) and not _is_a_pair(cells):
            names, names_start = cells, line.start()
        elif len(cells) == len(names):
            for label, value in zip(names, cells, strict=True):
                yield Field(label, value, (names_start, line.end()))
        else:
            for label, value in zip(cells[::2], cells[1::2], strict=False):
                yield Field(label.rstrip(":"), value, line.span())


def _is_a_pair(cells: list[str]) -> bool:
    """Two cells are a label and its value, unless both name a date."""
    return len(cells) == 2 and not all(cell.casefold().endswith("date") for cell in cells)
