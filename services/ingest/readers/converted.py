"""The paragraphs of a file that anydoc converts."""

from collections.abc import Iterable, Iterator, Sequence

import anydoc

from citebus.errors import InvalidInputError

from ..extracted import Text
from .archives import damaged, encrypted
from .blocks import note, styled, tick_box
from .effects import Effect, Effects, unmarked
from .numerals import numeral
from .tables import Cell, Row, cell_of, table_texts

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


class Story:
    """Reads the blocks of one document."""

    def __init__(self, notes: Sequence[anydoc.Note] = ()) -> None:
        self._notes = notes
        self._marks = {each.id: f"[{number}]" for number, each in enumerate(notes, 1)}
        self.effects = Effects()

    def texts(self, blocks: Iterable[anydoc.Block]) -> Iterator[Text]:
        for block in blocks:
            if block.table:
                yield from table_texts(self.rows(block.table))
            elif block.list:
                style = _STYLES.get(block.list.marker)
                for number, item in enumerate(block.list.items, block.list.start):
                    label = (item.marker_label or f"{numeral(number, style)}.") if style else ""
                    for at, text in enumerate(self.texts(item.blocks)):
                        yield text._replace(words=f"{label} {text.words}") if text.words and not at else text
            elif block.blocks:
                yield from self.texts(block.blocks)
            else:
                words = self.effects.apply(block.text or self._words(block.content or []))
                yield styled("", words, block.level or 0)

    def notes(self) -> list[Text]:
        return [note(self._marks[each.id], self.texts(each.blocks)) for each in self._notes]

    def rows(self, table: anydoc.Table) -> list[Row]:
        rows: list[Row] = []
        for slots in table.grid:
            rows.append([])
            for slot in slots:
                if slot.origin_row is not None and slot.origin_col is not None:
                    rows[-1].append(rows[slot.origin_row][slot.origin_col])
                else:
                    rows[-1].append(cell_of(self.texts(slot.cell.blocks)) if slot.cell else Cell())
        return rows

    def marked(self, text: str, style: anydoc.Style) -> str:
        """The converter knows struck text. Other effects are marked in the file that it is given."""
        if not style.strike:
            return text
        return Effect.STRUCK + unmarked(text) + Effect.PLAIN

    def _words(self, inlines: list[anydoc.Inline]) -> str:
        return "".join(map(self._written, inlines))

    def _written(self, inline: anydoc.Inline) -> str:
        if inline.kind == "line_break":
            return "\n"
        if inline.kind == "checkbox":
            return f"{tick_box(bool(inline.checked))} "
        if inline.text:
            return self.marked(inline.text, inline.style) if inline.style else inline.text
        return self._marks.get(inline.note_id or "") or self._words(inline.content or [])
