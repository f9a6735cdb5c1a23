"""Rich text, with tracked changes as if accepted."""

import re
from dataclasses import dataclass, replace
from typing import BinaryIO

from ..extracted import Extracted, assemble
from ..options import Options
from .archives import damaged
from .blocks import running
from .converted import Story, convert
from .effects import LEAST_SHIFT, Effect
from .rtf_forms import with_form_values
from .rtf_syntax import TOKEN, escaped

_MARGINS = {kind + pages for kind in (b"header", b"footer") for pages in (b"", b"l", b"r", b"f")}
_HIDING = {b"deleted", b"mvfmf", b"v"}
_CHARACTERS = {b"u", b"par", b"tab", b"line", b"emdash", b"endash", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
_SHOWN_NUMBERS = {b"listtext", b"pntext"}
_EFFECTS = {b"super": Effect.RAISED, b"sub": Effect.LOWERED, b"nosupersub": Effect.PLAIN, b"plain": Effect.PLAIN}
_SHIFTS = {b"up": Effect.RAISED, b"dn": Effect.LOWERED}
# An effect is marked anew after each of these, since the converter may drop a group or start a paragraph there.
_BOUNDARIES = {b"{", b"}", b"par", b"cell", b"nestcell", b"sect"}


@dataclass(frozen=True)
class _Group:
    """What holds inside a pair of braces."""

    target: list[bytes]
    # The control words that hide its text.
    hidden: frozenset[bytes] = frozenset()
    effect: Effect = Effect.PLAIN


def read_rtf(file: BinaryIO, options: Options) -> Extracted:
    data = file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"{\\rtf"):
        raise damaged("RTF")
    body, margins = _as_shown(with_form_values(data))
    document = convert(body, "rtf")
    story = Story(document.notes)
    texts = [*story.texts(document.blocks), *story.notes(), *running(story.texts(convert(margins, "rtf").blocks))]
    return assemble(texts, warnings=story.effects.warnings)


def _as_shown(data: bytes) -> tuple[bytes, bytes]:
    """Two files, one of the body and one of the headers and footers.

    The converter would keep deleted text, drop headers, run a superscript into its number, and count lists itself,
    though the file has each number as it was shown.
    """
    body: list[bytes] = []
    margins: list[bytes] = []
    has_numbers = any(b"\\" + word in data for word in _SHOWN_NUMBERS)
    outer: list[_Group] = []
    group, marked = _Group(body), Effect.PLAIN
    position = 0
    while token := TOKEN.search(data, position):
        written, word, number, position = token[0], token[1], token[2], token.end()
        is_text = word in _CHARACTERS if word else written.strip(b"\r\n") not in (b"", b"{", b"}", b"\\*")
        wanted = Effect.PLAIN if (word or written) in _BOUNDARIES else group.effect if is_text else marked
        if wanted != marked:
            group.target.append(escaped(wanted))
            marked = wanted
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif written == b"{":
            outer.append(group)
            group.target.append(written)
        elif written == b"}":
            group.target.append(written)
            group = outer.pop() if outer else group
        elif word in _MARGINS:
            group.target.append(b"}")
            group = replace(group, target=margins)
            group.target.append(b"\\par {")
        elif word in _SHOWN_NUMBERS or (word == b"ls" and has_numbers):
            group.target.append(b"{}")
        elif not (group.hidden and is_text):
            group = _after(group, word, number)
            group.target.append(b"{}" if word in _HIDING else written)
    code_page = re.search(rb"\\ansicpg\d+", data)
    return b"".join(body), b"".join([b"{\\rtf1", code_page[0] if code_page else b"", *margins, b"}"])


def _after(group: _Group, word: bytes | None, number: bytes | None) -> _Group:
    """The group as a control word leaves it."""
    if word in _HIDING:
        return replace(group, hidden=group.hidden - {word} if number == b"0" else group.hidden | {word})
    if word in _SHIFTS:
        if int(number or LEAST_SHIFT) >= LEAST_SHIFT:
            return replace(group, effect=_SHIFTS[word])
        return replace(group, effect=Effect.PLAIN) if number == b"0" else group
    if word in _EFFECTS:
        hidden = frozenset() if word == b"plain" else group.hidden
        return replace(group, hidden=hidden, effect=Effect.PLAIN if number == b"0" else _EFFECTS[word])
    return group
