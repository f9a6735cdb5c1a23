"""The paragraphs of a file that anydoc converts."""

from collections.abc import Iterable, Iterator

import anydoc

from citebus.errors import InvalidInputError

from ..extracted import Text
from .archives import damaged, encrypted
from .blocks import row, styled
from .numerals import numeral

_STYLES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def convert(data: bytes, kind: anydoc.Format) -> anydoc.Document:
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise encrypted() from None
    except anydoc.ResourceLimitError as error:
        raise InvalidInputError(f"The file is too large to read ({error.limit}). Split it into smaller ones.") from None
    except anydoc.ConvertError:
        raise damaged(kind.upper()) from None


def texts(blocks: Iterable[anydoc.Block], marks: dict[str, str] | None = None) -> Iterator[Text]:
    """The marks stand for notes, by their ids."""
    for block in blocks:
        if block.table:
            for slots in block.table.grid:
                yield from row([list(texts(slot.cell.blocks, marks)) if slot.cell else [] for slot in slots])
        elif block.list:
            style = _STYLES.get(block.list.marker)
            for number, item in enumerate(block.list.items, block.list.start):
                label = (item.marker_label or f"{numeral(number, style)}.") if style else ""
                for text in texts(item.blocks, marks):
                    yield text._replace(words=f"{label} {text.words}")
                    label = ""
        elif block.blocks:
            yield from texts(block.blocks, marks)
        else:
            yield styled("", block.text or _words(block.content or [], marks or {}), block.level or 0)


def _words(inlines: list[anydoc.Inline], marks: dict[str, str]) -> str:
    def written(inline: anydoc.Inline) -> str:
        if inline.kind == "line_break":
            return "\n"
        if inline.kind == "checkbox":
            return "☒ " if inline.checked else "☐ "
        return inline.text or marks.get(inline.note_id or "") or _words(inline.content or [], marks)

    return "".join(map(written, inlines))
