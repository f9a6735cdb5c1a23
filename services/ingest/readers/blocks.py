"""How table rows, headings and running headers become paragraphs, whatever format they came in."""

import re
from collections.abc import Iterable, Sequence

from ..clauses import LABEL, is_caption
from ..extracted import HEADING_LEVELS, OUTSIDE, READABLE, Text, tidy

# A longer row is a page laid out as a table, whose blocks are paragraphs of their own.
LONGEST_ROW = 1000
LONGEST_HEADING_CHARACTERS = 150
_ONLY_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page)?[\d\W]*(?:of[\d\W]*)?")


def row_line(cells: Iterable[str]) -> str:
    """An empty cell keeps its place, so that each value stays under its column's name."""
    words = [" ".join(cell.split()) for cell in cells]
    while words and not words[-1]:
        words.pop()
    return " | ".join(words)


def row(cells: Sequence[Sequence[Text]]) -> list[Text]:
    joined = [" ".join(text.words for text in cell).strip() for cell in cells]
    filled = list(filter(None, joined))
    if len(filled) == 2 and LABEL.fullmatch(filled[0]):
        # A clause, with its number in a column of its own.
        first, *rest = (text for text in cells[joined.index(filled[1])] if text.words.strip())
        return [first._replace(words=f"{filled[0]} {first.words}"), *rest]
    if len(cells) == 1 or sum(map(len, filled)) > LONGEST_ROW:
        return [text for cell in cells for text in cell]
    return [Text(row_line(joined))]


def styled(label: str, words: str, level: int) -> Text:
    """Contracts give whole clauses a heading's style, for its numbering. Those must stay text that can be quoted."""
    words = words.strip()
    is_sentence = words.endswith((".", ";", ":", ",", " and", " or")) and not is_caption(words.rstrip(".:"))
    is_heading = level > 0 and len(words) <= LONGEST_HEADING_CHARACTERS and not is_sentence
    return Text(f"{label} {words}" if words else "", min(level, HEADING_LEVELS[-1]) if is_heading else 0)


def running(texts: Iterable[Text]) -> list[Text]:
    """The words of headers and footers, once each."""
    lines = dict.fromkeys(tidy(text.words) for text in texts)
    return [Text(line, OUTSIDE) for line in lines if READABLE.search(line) and not _ONLY_PAGE_NUMBER.fullmatch(line)]


def note(mark: str, texts: Iterable[Text]) -> Text:
    return Text(" ".join([mark, *(text.words for text in texts)]), OUTSIDE)
