"""Documents' names, and the formats that they may end in."""

import unicodedata
from pathlib import PurePosixPath

from citebus.errors import InvalidInputError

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


def format_of(name: str) -> str:
    ending = PurePosixPath(name).suffix.lower()
    if ending not in _BY_ENDING:
        what = f"{ending} files" if ending else "a file whose name has no ending"
        raise InvalidInputError(f"Citebus cannot read {what}. Save it as PDF, DOCX, HTML, Markdown or text.")
    return _BY_ENDING[ending]
