"""The names of things, and the formats that a document's may end in."""

import re
import unicodedata
from pathlib import PurePosixPath

from citebus.errors import InvalidInputError

LONGEST_NAME = 1024
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_BY_ENDING = {
    ".pdf": "pdf",
    ".docx": "docx",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".text": "text",
}


def canonical(name: str) -> str:
    """macOS spells an accented name differently from a keyboard."""
    return unicodedata.normalize("NFC", name)


def checked_name(what: str, name: str) -> str:
    if not name.strip() or len(name) > LONGEST_NAME or _CONTROL.search(name):
        raise InvalidInputError(f"A {what} must have 1 to {LONGEST_NAME:,} characters, and no control character.")
    return canonical(name)


def spoken(enum_value: str) -> str:
    """ROLE_READER becomes "reader"."""
    return enum_value.rpartition("_")[2].lower()


def format_of(name: str) -> str:
    ending = PurePosixPath(name).suffix.lower()
    if ending not in _BY_ENDING:
        what = f"{ending} files" if ending else "a file whose name has no ending"
        raise InvalidInputError(f"Citebus cannot read {what}. Save it as PDF, DOCX, HTML, Markdown or text.")
    return _BY_ENDING[ending]
