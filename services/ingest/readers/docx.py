"""Word files, with their automatic numbers, and with tracked changes as if accepted.

The libraries for this format lose the numbers or count them wrongly, and a contract names its clauses by them.
"""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from ..extracted import Extracted, Text, assemble
from ..options import Options
from .archives import Archive, damaged, open_archive
from .blocks import note, running, styled, tick_box
from .docx_numbers import Numbers, Styles, is_on, value
from .effects import LEAST_SHIFT, Effect, Effects, unmarked
from .numerals import integer
from .tables import Cell, Grid, cell_of, table_texts

_REMOVED = {"del", "moveFrom"}
# "rt" is the reading that is printed above a Japanese word.
_UNSEEN = {*_REMOVED, "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# How the parts of an equation are written, which would otherwise run into one number.
_IN_EQUATIONS = {"sup": Effect.RAISED + "{}", "sub": Effect.LOWERED + "{}", "num": " ({})", "den": "/({})"}
_NOTES = "footnote", "endnote"
# The characters of symbol fonts that carry meaning in a form or a clause.
_SYMBOLS = {
    "Symbol": {"A3": "≤", "B3": "≥", "B1": "±", "B4": "×", "B0": "°", "6D": "µ", "2D": "-", "D2": "®", "D4": "™"},
    "Wingdings": {"A8": "☐", "6F": "☐", "71": "☐", "FE": "☑", "FD": "☒", "78": "☒", "FC": "✓", "FB": "✗"},
}


def read_docx(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "DOCX", options) as archive:
        main = archive.first_related("", "officeDocument")
        if (body := archive.xml(main).find("body")) is None:
            raise damaged("DOCX")
        story = _Story(archive, main)
        texts = list(story.blocks(body))
        texts += [note(mark, story.blocks(content)) for content, mark in list(story.marks.items())]
        margins = archive.related(main, "header", "footer")
        used = [each.get("id") for each in body.iter() if each.tag in ("headerReference", "footerReference")]
        texts += running(text for id, part in margins.items() if id in used for text in story.blocks(archive.xml(part)))
    extracted = assemble(texts, warnings=story.effects.warnings)
    if body.find(".//altChunk") is not None:
        extracted.warnings.append("It embeds another file, which was not read. Open it in Word and save it again.")
    return extracted


class _Story:
    def __init__(self, archive: Archive, main: str) -> None:
        self._styles = Styles(archive.xml(archive.first_related(main, "styles")))
        self._numbers = Numbers(archive.xml(archive.first_related(main, "numbering")), self._styles)
        self._notes = {
            (f"{kind}Reference", content.get("id")): content
            for kind in _NOTES
            for content in archive.xml(archive.first_related(main, f"{kind}s"))
        }
        # The notes that the text refers to, in order.
        self.marks: dict[Element, str] = {}
        self.effects = Effects()
        # Whether the text of a drop-down field is being passed, which repeats the choice in some files.
        self._in_drop_down = False

    def blocks(self, container: Element) -> Iterator[Text]:
        held = label = ""
        for element in _within(container, "p", "tbl"):
            if element.tag == "tbl":
                yield from self._table(element)
                continue
            boxes: list[Element] = []
            self._in_drop_down = False
            words, held = held + self.effects.apply("".join(self._characters(element, element, boxes))), ""
            if any(mark.tag in _REMOVED for mark in element.iterfind("pPr/rPr/*")):
                # Its end was deleted, so what is left of it starts the next paragraph.
                held = words
            elif words or element.find("pPr/sectPr") is None:
                label = label or self._numbers.next_label(element)
                if is_on(element, "pPr/rPr/specVanish"):
                    # A style separator, which runs a heading into its clause.
                    held = words
                else:
                    yield styled(label, words, self._styles.heading_level(element))
                    label = ""
            for box in boxes:
                yield from self.blocks(box)
        yield styled(label, held, 0)

    def _table(self, table: Element) -> list[Text]:
        rows = [row for row in _within(table, "tr") if row.find("trPr/del") is None]
        grid = Grid()
        for row in rows:
            grid.start_row()
            if skipped := integer(value(row, "trPr/gridBefore"), 0):
                grid.add(Cell(), skipped)
            for element in _within(row, "tc"):
                cell = cell_of(self.blocks(element))
                width = integer(value(element, "tcPr/gridSpan"), 1)
                grid.add(cell if cell.words else _merged_into(element, grid) or cell, width)
        return table_texts(grid.rows, sum(is_on(row, "trPr/tblHeader") for row in rows))

    def _characters(self, parent: Element, paragraph: Element, boxes: list[Element]) -> Iterator[str]:
        for element in _shown(parent):
            if element.tag == "r":
                if not is_on(element.find("rPr"), "vanish"):
                    yield _effect(self._styles.run_properties(element, paragraph))
                    yield from self._characters(element, paragraph, boxes)
            elif element.tag == "t":
                yield "" if self._in_drop_down else element.text or ""
            elif element.tag == "fldChar" and element.get("fldCharType") == "end":
                self._in_drop_down = False
            elif element.tag == "ddList":
                self._in_drop_down = True
                yield _choice(element)
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag == "sym":
                yield _SYMBOLS.get(element.get("font", ""), {}).get(element.get("char", "")[-2:].upper(), " ")
            elif element.tag == "checkBox":
                yield tick_box(is_on(element, "default" if element.find("checked") is None else "checked"))
            elif element.tag in _IN_EQUATIONS:
                inner = unmarked("".join(self._characters(element, paragraph, boxes)))
                yield _IN_EQUATIONS[element.tag].format(inner)
            elif element.tag == "txbxContent":
                boxes.append(element)
            elif (content := self._notes.get((element.tag, element.get("id")))) is not None:
                # The note of a struck clause is struck with it.
                if _effect(self._styles.run_properties(parent, paragraph)) != Effect.STRUCK:
                    yield Effect.PLAIN + self.marks.setdefault(content, f"[{len(self.marks) + 1}]")
            else:
                yield from self._characters(element, paragraph, boxes)


def _effect(properties: list[Element]) -> Effect:
    def source_of(name: str) -> Element | None:
        return next((each for each in properties if each.find(name) is not None), None)

    if any(is_on(source_of(name), name) for name in ("strike", "dstrike")):
        return Effect.STRUCK
    alignment = value(source_of("vertAlign"), "vertAlign")
    position = value(source_of("position"), "position") or ""
    is_shifted = integer(position.removeprefix("-"), 0) >= LEAST_SHIFT
    if alignment == "subscript" or (is_shifted and position.startswith("-")):
        return Effect.LOWERED
    return Effect.RAISED if alignment == "superscript" or is_shifted else Effect.PLAIN


def _choice(drop_down: Element) -> str:
    entries = [entry.get("val", "") for entry in drop_down.findall("listEntry")]
    chosen = integer(value(drop_down, "result") or value(drop_down, "default"), 0)
    return entries[chosen] if chosen < len(entries) else ""


def _merged_into(cell: Element, grid: Grid) -> Cell | None:
    """The cell above or to the left, where this one only continues it."""
    row = grid.rows[-1]
    if value(cell, "tcPr/vMerge") in ("", "continue") and len(grid.rows) > 1 and len(row) < len(grid.rows[-2]):
        return grid.rows[-2][len(row)]
    if value(cell, "tcPr/hMerge") in ("", "continue") and row:
        return row[-1]
    return None


def _shown(parent: Element) -> list[Element]:
    if parent.tag == "AlternateContent":
        # The same thing twice: for today's Word, and for older ones.
        return [choice for choice in parent if choice.find(".//t") is not None][:1]
    return [element for element in parent if element.tag not in _UNSEEN]


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """Content controls and tracked changes may be wrapped around anything."""
    for element in _shown(parent):
        if element.tag in tags:
            yield element
        else:
            yield from _within(element, *tags)
