"""A reader for each format."""

import re

from citebus.errors import InvalidInputError
from citebus.names import format_of
from citebus.settings import Settings

from ..extracted import Extracted
from .docx import read_docx
from .html import read_html, read_markdown
from .pdf import read_pdf
from .plain import read_text

_READERS = {"pdf": read_pdf, "docx": read_docx, "html": read_html, "markdown": read_markdown, "text": read_text}


def read(name: str, data: bytes, settings: Settings) -> Extracted:
    extracted = _READERS[format_of(name)](data, settings)
    if not re.search(r"[^\W_]", extracted.text):
        raise InvalidInputError("The file holds no text.")
    return extracted
