"""Rich text, with tracked changes as if accepted."""

import re
from typing import BinaryIO

from ..extracted import Extracted, assemble
from ..options import Options
from .archives import damaged
from .blocks import note, running
from .converted import convert, texts

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_MARGINS = {kind + pages for kind in (b"header", b"footer") for pages in (b"", b"l", b"r", b"f")}
_HIDING = {b"deleted", b"mvfmf", b"v"}
_CHARACTERS = {b"u", b"par", b"tab", b"line", b"emdash", b"endash", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
_SHOWN_NUMBERS = {b"listtext", b"pntext"}


def read_rtf(file: BinaryIO, options: Options) -> Extracted:
    data = file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"{\\rtf"):
        raise damaged("RTF")
    body, margins = _as_shown(data)
    document = convert(body, "rtf")
    marks = {each.id: f"[{number}]" for number, each in enumerate(document.notes, 1)}
    notes = [note(marks[each.id], texts(each.blocks)) for each in document.notes]
    return assemble([*texts(document.blocks, marks), *notes, *running(texts(convert(margins, "rtf").blocks))])


def _as_shown(data: bytes) -> tuple[bytes, bytes]:
    """Two files, one of the body and one of the headers and footers.

    The converter would keep deleted text, drop headers, and count lists itself, though the file has each
    number as it was shown.
    """
    body: list[bytes] = []
    margins: list[bytes] = []
    has_numbers = any(b"\\" + word in data for word in _SHOWN_NUMBERS)
    # For each open group: where it goes, and what hides its text.
    groups: list[tuple[list[bytes], frozenset[bytes]]] = []
    target, hidden = body, frozenset[bytes]()
    position = 0
    while token := _TOKEN.search(data, position):
        written, word, number, position = token[0], token[1], token[2], token.end()
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif written == b"{":
            groups.append((target, hidden))
            target.append(written)
        elif written == b"}":
            target.append(written)
            target, hidden = groups.pop() if groups else (target, hidden)
        elif word in _MARGINS:
            target.append(b"}")
            target = margins
            target.append(b"\\par {")
        elif word in _HIDING:
            hidden = hidden - {word} if number == b"0" else hidden | {word}
        elif word in _SHOWN_NUMBERS or (word == b"ls" and has_numbers):
            target.append(b"{}")
        elif not hidden or (word and word not in _CHARACTERS) or written == b"\\*":
            hidden = frozenset() if word == b"plain" else hidden
            target.append(written)
    code_page = re.search(rb"\\ansicpg\d+", data)
    return b"".join(body), b"".join([b"{\\rtf1", code_page[0] if code_page else b"", *margins, b"}"])
