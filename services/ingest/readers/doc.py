"""Files of Word 97 to 2003, with tracked changes as if accepted."""

import io
import re
import struct
from typing import BinaryIO

import anydoc
import olefile

from citebus.errors import InvalidInputError

from ..extracted import Extracted, assemble
from ..options import Options
from .archives import damaged, encrypted
from .compound import read_disguised
from .converted import Story, convert
from .effects import Effect

# Offsets in the header of the main stream, which [MS-DOC] calls the FIB.
VERSION, FLAGS, TEXT_BOX_LENGTH, STYLE_SHEET, CHARACTER_PAGES = 0x02, 0x0A, 0x64, 0xA2, 0xFA
WORD_97 = 0xC0
ENCRYPTED, SECOND_TABLE = 0x0100, 0x0200
PAGE_BYTES = 512

# A property of characters is its code in two bytes and then its value. Of those that change the meaning, the
# converter reports only striking. So the others are rewritten as striking, bold or italics, which lose their own use.
_BOLD, _ITALIC, _STRUCK, _OUTLINED = b"\x35\x08", b"\x36\x08", b"\x37\x08", b"\x38\x08"
_DELETED, _HIDDEN, _DOUBLY_STRUCK, _SHIFTED = b"\x00\x08", b"\x3c\x08", b"\x53\x2a", b"\x48\x2a"
_ON = b"\x01", b"\x81"
_REWRITTEN = {
    **{code + on: _OUTLINED + on for code in (_BOLD, _ITALIC) for on in _ON},
    **{code + on: _STRUCK + b"\x01" for code in (_DELETED, _HIDDEN, _DOUBLY_STRUCK) for on in _ON},
    _SHIFTED + b"\x01": _BOLD + b"\x01",
    _SHIFTED + b"\x02": _ITALIC + b"\x01",
}
# No style marks a deletion, and the bytes of one may well stand among a style's other settings.
_IN_STYLES = re.compile(b"|".join(re.escape(each) for each in _REWRITTEN if not each.startswith(_DELETED)))
# The length of a value, by the top three bits of its code. With 0 here, the value's first byte gives it.
_VALUE_BYTES = 1, 1, 2, 4, 2, 2, 0, 3
_CHOICE_FIELD = re.compile(rb"FORM(?:CHECKBOX|DROPDOWN)")


class _Story(Story):
    def marked(self, text: str, style: anydoc.Style) -> str:
        if style.strike or not (style.bold or style.italic):
            return super().marked(text, style)
        return (Effect.RAISED if style.bold else Effect.LOWERED) + text + Effect.PLAIN


def read_doc(file: BinaryIO, options: Options) -> Extracted:
    if disguised := read_disguised(file, "DOC", options):
        return disguised
    copy = io.BytesIO(file.read())
    try:
        main = _rewrite_properties(olefile.OleFileIO(copy, write_mode=True))
        has_text_boxes = struct.unpack_from("<I", main, TEXT_BOX_LENGTH)[0] > 0
    except (OSError, ValueError, IndexError, struct.error):
        raise damaged("DOC") from None
    document = convert(copy.getvalue(), "doc")
    story = _Story(document.notes)
    extracted = assemble([*story.texts(document.blocks), *story.notes()], warnings=story.effects.warnings)
    if has_text_boxes:
        extracted.warnings.append("Its text boxes were not read. Save it as DOCX to have them read.")
    if _CHOICE_FIELD.search(main.replace(b"\0", b"")):
        extracted.warnings.append("Its tick boxes and drop-downs were not read. Save it as DOCX to have them read.")
    return extracted


def _rewrite_properties(container: olefile.OleFileIO) -> bytes:
    """In the styles and in the text. Gives the main stream."""
    if container.exists("EncryptedPackage"):
        raise encrypted()
    main = bytearray(container.openstream("WordDocument").read())
    [version], [flags] = struct.unpack_from("<H", main, VERSION), struct.unpack_from("<H", main, FLAGS)
    if version < WORD_97:
        raise InvalidInputError("The file is from Word 95 or earlier. Save it as DOCX.")
    if flags & ENCRYPTED:
        raise encrypted()
    table_name = "1Table" if flags & SECOND_TABLE else "0Table"
    table = bytearray(container.openstream(table_name).read())
    start, length = struct.unpack_from("<II", main, STYLE_SHEET)
    styles = slice(start, start + length)
    table[styles] = _IN_STYLES.sub(lambda found: _REWRITTEN[found[0]], bytes(table[styles]))
    start, length = struct.unpack_from("<II", main, CHARACTER_PAGES)
    # A list of the pages that hold properties follows the places in the text that each is for.
    count = max(length - 4, 0) // 8
    for number in struct.unpack_from(f"<{count}I", table, start + 4 * (count + 1)):
        _rewrite_page(main, number * PAGE_BYTES)
    container.write_stream("WordDocument", bytes(main))
    container.write_stream(table_name, bytes(table))
    return bytes(main)


def _rewrite_page(main: bytearray, page: int) -> None:
    """Its last byte is the number of its runs. After their places in the text comes where each has its properties."""
    count = main[page + PAGE_BYTES - 1]
    places = page + 4 * (count + 1)
    for start in {page + 2 * half for half in main[places : places + count] if half}:
        position, end = start + 1, start + 1 + main[start]
        while position + 3 <= end:
            written = bytes(main[position : position + 3])
            main[position : position + 3] = _REWRITTEN.get(written, written)
            position += 2 + (_VALUE_BYTES[written[1] >> 5] or written[2] + 1)
