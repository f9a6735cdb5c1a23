"""The pieces that rich text is made of."""

import re
import struct

# A control word with its number, an escape, a brace, or text.
TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)


def escaped(text: str) -> bytes:
    units = (rb"\u%d " % unit for (unit,) in struct.iter_unpack("<h", text.encode("utf-16-le")))
    return b"".join([rb"{\uc0", *units, b"}"])


def group_end(data: bytes, start: int) -> int:
    """The offset after the group that opens at the start."""
    depth = 0
    for token in TOKEN.finditer(data, start):
        if token[0] == b"{":
            depth += 1
        elif token[0] == b"}":
            depth -= 1
        if not depth:
            return token.end()
    return len(data)
