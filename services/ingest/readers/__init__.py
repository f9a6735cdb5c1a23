"""A reader for each format."""

import re
from importlib import import_module
from itertools import islice
from typing import BinaryIO

from citebus.errors import InvalidInputError, past_limit
from citebus.names import format_of

from ..extracted import READABLE, Extracted
from ..options import Options

# The module of each format, which has a function read_FORMAT. It is imported when first needed, to start quickly.
_MODULES = {
    "pdf": "pdf",
    "docx": "docx",
    "odt": "odt",
    "rtf": "rtf",
    "pptx": "slides",
    "xlsx": "sheets",
    "csv": "sheets",
    "eml": "mail",
    "html": "html",
    "markdown": "markdown",
    "text": "plain",
    "records": "records",
    "record": "records",
}


def read(name: str, file: BinaryIO, options: Options) -> Extracted:
    kind = format_of(name)
    extracted: Extracted = getattr(import_module(f".{_MODULES[kind]}", __name__), f"read_{kind}")(file, options)
    if not READABLE.search(extracted.text):
        raise InvalidInputError(" ".join(["The file holds no text.", *extracted.warnings]))
    # A word is a token at least, so this refuses a huge document without the work of chunking it.
    if next(islice(re.finditer(r"\S+", extracted.text), options.chunks * options.chunk_tokens, None), None):
        raise past_limit("The document", options.chunks, "chunks", "chunks")
    return extracted
