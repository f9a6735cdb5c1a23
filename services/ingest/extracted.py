"""What a reader takes from a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from citebus.v1.artifacts_pb2 import Page

# Control characters would reach terminals and spreadsheets, and PostgreSQL refuses NUL.
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff]")
_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
READABLE = re.compile(r"[^\W_]")
BETWEEN_PARAGRAPHS = "\n\n"
CELL_SEPARATOR = " | "

HEADING_LEVELS = range(1, 7)
# What heads the rows of a sheet or a table.
SHEET_NAME, COLUMN_NAMES = 7, 8
# A note or a running header, which belongs to no section.
OUTSIDE = -1


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    # One of the levels above, where the file marks it so.
    heading_level: int = 0
    # For a row of a table, the names of its columns. They are empty if the table has none.
    columns: str | None = None


class Text(NamedTuple):
    """A paragraph that has no place yet."""

    words: str
    heading_level: int = 0
    columns: str | None = None


@dataclass
class Extracted:
    text: str
    paragraphs: list[Paragraph]
    title: str = ""
    pages: list[Page] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def as_json(self) -> list[Any]:
        # Thousands of rows share their column names, so each row has only the place of those in a list.
        places = {names: at for at, names in enumerate({each.columns for each in self.paragraphs})}
        paragraphs = [(each.start, each.end, each.heading_level, places[each.columns]) for each in self.paragraphs]
        pages = [(page.number, page.start, page.end, page.unreadable) for page in self.pages]
        return [self.text, paragraphs, list(places), self.title, pages, self.warnings]

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        text, paragraphs, names, title, pages, warnings = values
        paragraphs = [Paragraph(start, end, level, names[place]) for start, end, level, place in paragraphs]
        pages = [Page(number=number, start=start, end=end, unreadable=unread) for number, start, end, unread in pages]
        return cls(text, paragraphs, title, pages, warnings)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_ENDS.sub("\n", text))


def tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in printable(text).split("\n"))
    return "\n".join(filter(None, lines))


def assemble(texts: Iterable[Text], title: str = "", warnings: Iterable[str] = ()) -> Extracted:
    extracted = assemble_pages([texts], title, numbered=False)
    extracted.warnings += warnings
    return extracted


def assemble_pages(pages: Iterable[Iterable[Text]], title: str = "", *, numbered: bool = True) -> Extracted:
    extracted = Extracted("", [], " ".join(printable(title).split()))
    kept: list[str] = []
    end = 0
    for number, texts in enumerate(pages, 1):
        first = len(kept)
        for text in texts:
            if words := tidy(text.words):
                start = end + len(BETWEEN_PARAGRAPHS) if kept else 0
                end = start + len(words)
                kept.append(words)
                extracted.paragraphs.append(Paragraph(start, end, text.heading_level, text.columns))
        if numbered:
            start = extracted.paragraphs[first].start if len(kept) > first else end
            extracted.pages.append(Page(number=number, start=start, end=end))
    extracted.text = BETWEEN_PARAGRAPHS.join(kept)
    return extracted
