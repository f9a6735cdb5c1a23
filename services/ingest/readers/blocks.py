"""How headings, notes, tick boxes and running headers become paragraphs, whatever format they came in."""

import re
from collections.abc import Iterable

from ..clauses import is_caption
from ..extracted import HEADING_LEVELS, OUTSIDE, READABLE, Text, tidy

LONGEST_HEADING_CHARACTERS = 150
_ONLY_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page)?[\d\W]*(?:of[\d\W]*)?")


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


def tick_box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def note(mark: str, texts: Iterable[Text]) -> Text:
    return Text(" ".join([mark, *(text.words for text in texts)]), OUTSIDE)
