"""The compound files that Office 97 to 2003 and Outlook save, and the other formats that go by their names."""

import io
from typing import BinaryIO

import anydoc

from ..extracted import Extracted
from ..options import Options
from . import read
from .archives import OLE, damaged

# Word and Excel open these whatever they are called, so other programs export them as DOC or XLS.
_DISGUISED = "docx", "xlsx", "pptx", "rtf"


def read_disguised(file: BinaryIO, kind: str, options: Options) -> Extracted | None:
    """None if it is a compound file."""
    data = file.read()
    file.seek(0)
    if data.startswith(OLE):
        return None
    if (found := anydoc.format_from_bytes(data)) in _DISGUISED:
        return read(f"file.{found}", io.BytesIO(data), options)
    opening = data[:2000].replace(b"\0", b"").lower()
    if opening.startswith(b"mime-version:"):
        return read("file.eml", io.BytesIO(data), options)
    if b"<html" in opening or (b"<table" in opening and b"<workbook" not in opening):
        return read("file.html", io.BytesIO(data), options)
    raise damaged(kind)
