"""What a document is called: by itself, and by the people who ask about it."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from citebus.formats.names import record_of
from citebus.text.words import terms

from .clauses import LABEL, is_caption
from .extracted import HEADING_LEVELS, OUTSIDE, SHEET_NAME, Extracted, printable

_KIND_OF_DOCUMENT = re.compile(r"(?i)\b(?:agreement|contract|policy|terms|licen[cs]e|lease|deed|report|handbook)\b")
TITLE_PARAGRAPHS = 15
OPENING_CHARACTERS = 10_000


def find_own_title(extracted: Extracted) -> str:
    if extracted.title:
        return extracted.title
    first = sorted(extracted.paragraphs[:TITLE_PARAGRAPHS], key=lambda p: p.heading_level == OUTSIDE)
    opening = [(" ".join(extracted.text[p.start : p.end].split()), p) for p in first]
    if opening[0][1].heading_level in HEADING_LEVELS and not LABEL.match(opening[0][0]):
        return opening[0][0]
    unmarked = (text for text, paragraph in opening if paragraph.heading_level < SHEET_NAME)
    captions = [text for text in unmarked if is_caption(text) and not LABEL.match(text)]
    named = next(filter(_KIND_OF_DOCUMENT.search, captions), "")
    return named or (captions[0] if captions and captions[0] == opening[0][0] and len(opening) > 1 else "")


def full_title(name: str, own_title: str, text: str) -> str:
    """The words of the file's name, which people call it by, and then its own title if that adds any."""
    if record_of(name):
        # Thousands of records may share the file's name, which tells none from another.
        return own_title
    stem = str(PurePosixPath(unquote(name)).with_suffix(""))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_/]+|(?<=\D)-|-(?=\D)", " ", printable(stem))
    known = set(re.findall(r"[A-Z]{4,}", text[:OPENING_CHARACTERS].upper()))
    words = " ".join(re.sub(r"[A-Z]{7,}", lambda run: _unglue(run[0], known), spaced).split())
    if set(terms(words)) <= set(terms(own_title)):
        return own_title
    return words if set(terms(own_title)) <= set(terms(words)) else f"{words}: {own_title}"


def _unglue(run: str, known: set[str]) -> str:
    """Filing systems write ACMEWIDGETSINC. The document's own opening shows where the words part."""
    if run not in known:
        for length in range(len(run) - 3, 3, -1):
            if run[:length] in known:
                return f"{run[:length]} {_unglue(run[length:], known)}"
    return run
