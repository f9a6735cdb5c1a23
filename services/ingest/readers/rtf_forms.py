"""The tick boxes and drop-downs of rich text, whose state is in the field's settings and not in its text."""

import re

from .blocks import tick_box
from .rtf_syntax import escaped, group_end

_FIELD = re.compile(rb"\{\\field\b")
_SETTING = re.compile(rb"\\(fftype|ffres|ffdefres)(\d{1,3})")
_ENTRY = re.compile(rb"\\ffl\b ?((?:\\.|[^\\{}])*)\}")
TICK_BOX, DROP_DOWN = 1, 2
# The result of a field that still has its default.
UNSET = 25


def with_form_values(data: bytes) -> bytes:
    """The file with each such field replaced by what it shows."""
    if rb"\formfield" not in data:
        return data
    pieces = []
    position = 0
    while field := _FIELD.search(data, position):
        end = group_end(data, field.start())
        pieces += [data[position : field.start()], _shown(data[field.start() : end])]
        position = end
    return b"".join([*pieces, data[position:]])


def _shown(field: bytes) -> bytes:
    settings = {name: int(number) for name, number in _SETTING.findall(field)}
    result = settings.get(b"ffres", UNSET)
    if result == UNSET:
        result = settings.get(b"ffdefres", 0)
    if settings.get(b"fftype") == TICK_BOX:
        return escaped(tick_box(bool(result)))
    entries: list[bytes] = _ENTRY.findall(field)
    if settings.get(b"fftype") == DROP_DOWN and result < len(entries):
        return b"{%b}" % entries[result]
    return field
