"""A reader for each format."""

from importlib import import_module
from typing import BinaryIO

from citebus.errors import InvalidInputError
from citebus.formats.names import format_of

from ..extracted import READABLE, Extracted
from ..options import Options

# The module of each format, which has a function read_FORMAT. It is imported when first needed, to start quickly.
_MODULES = {
    "pdf": "pdf",
    "docx": "docx",
    "doc": "doc",
    "odt": "odt",
    "rtf": "rtf",
    "pptx": "slides",
    "ppt": "ppt",
    "xlsx": "sheets",
    "xls": "xls",
    "csv": "sheets",
    "eml": "mail",
    "msg": "msg",
    "image": "images",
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
    options.bounded(extracted.text)
    return extracted
