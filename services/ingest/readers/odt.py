"""OpenDocument text, with its automatic numbers, and with tracked changes as if accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.etree.ElementTree import Element

from ..extracted import Extracted, Text, assemble
from ..options import Options
from .archives import damaged, encrypted, open_archive
from .blocks import note, running, styled, tick_box
from .effects import Effect, Effects
from .numerals import integer, numeral
from .tables import WIDEST_CELL, Cell, Grid, cell_of, table_texts

# Deleted text is kept under "tracked-changes". A "number" is what some program last showed, and is counted afresh.
_UNSEEN = {"tracked-changes", "annotation", "number", "desc", "binary-data", "forms", "ruby-text", "script"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_ROW_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}


def read_odt(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "ODT", options) as archive:
        if archive.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise encrypted()
        content, styles = archive.xml("content.xml"), archive.xml("styles.xml")
        if (body := content.find("body/text")) is None:
            raise damaged("ODT")
        story = _Story([*styles.iterfind("styles/*"), *content.iterfind("automatic-styles/*")], body)
        texts = list(story.blocks(body))
        margins = [text for page in styles.iter("master-page") for text in story.blocks(page)]
        return assemble([*texts, *story.notes, *running(margins)], warnings=story.effects.warnings)


@dataclass
class _List:
    style: Element | None
    counts: list[int] = field(default_factory=list)

    def next_label(self, depth: int, restart: str | None) -> str:
        """Depths count from 1."""
        levels = {integer(level.get("level"), 1): level.attrib for level in (() if self.style is None else self.style)}
        del self.counts[depth:]
        if len(self.counts) == depth:
            self.counts[-1] += 1
        while len(self.counts) < depth:
            self.counts.append(integer(levels.get(len(self.counts) + 1, {}).get("start-value"), 1))
        self.counts[-1] = integer(restart, self.counts[-1])
        styles = [levels.get(at, {}).get("num-format", "") for at in range(1, depth + 1)]
        written = [
            style and numeral(count, style.split(",")[0]) for count, style in zip(self.counts, styles, strict=True)
        ]
        level = levels.get(depth, {})
        if not written[-1]:
            return ""
        if pattern := level.get("num-list-format"):
            return re.sub(r"%(\d+)%", lambda place: "".join(written[int(place[1]) - 1 : int(place[1])]), pattern)
        shown = filter(None, written[-integer(level.get("display-levels"), 1) :])
        return level.get("num-prefix", "") + ".".join(shown) + level.get("num-suffix", "")


class _Story:
    def __init__(self, styles: list[Element], body: Element) -> None:
        self._list_styles = {style.get("name"): style for style in styles if style.tag == "list-style"}
        self._styles = {style.get("name"): style for style in styles if style.get("family") == "paragraph"}
        self._text_styles = {style.get("name"): style for style in styles if style.get("family") == "text"}
        self._controls = {control.get("id"): control for control in body.iterfind("forms/form/*")}
        self._outline = _List(next((style for style in styles if style.tag == "outline-style"), None))
        # By id, and the latest of each style by that.
        self._lists: dict[str | Element | None, _List] = {}
        self.notes: list[Text] = []
        self.effects = Effects()

    def blocks(self, container: Element, within: _List | None = None, depth: int = 0) -> Iterator[Text]:
        # An item that holds only a deeper list has no number of its own.
        unnumbered = container.tag == "list-item"
        for element in container:
            if element.tag in ("p", "h"):
                label = ""
                if within and unnumbered:
                    label, unnumbered = within.next_label(depth, container.get("start-value")), False
                elif not within and element.tag == "h" and self._follows_outline(element):
                    restart = element.get("start-value", "1") if element.get("restart-numbering") == "true" else None
                    label = self._outline.next_label(_heading_level(element), restart)
                yield from self._paragraph(element, label)
            elif element.tag == "list":
                numbered = within or self._list(element)
                for item in element:
                    yield from self.blocks(item, numbered, depth + 1)
            elif element.tag == "table":
                yield from self._table(element)
            elif element.tag not in _UNSEEN and element.get("display") not in ("none", "false"):
                yield from self.blocks(element)

    def _table(self, table: Element) -> list[Text]:
        grid = Grid()
        for row in _rows(table):
            grid.start_row()
            # The grid itself fills the places that a merged cell covers.
            for element in row.iterfind("table-cell"):
                cell = cell_of(self.blocks(element))
                spans = (integer(element.get(f"number-{kind}-spanned"), 1) for kind in ("columns", "rows"))
                grid.add(cell, *spans)
                for _ in range(1, min(integer(element.get("number-columns-repeated"), 1), WIDEST_CELL)):
                    grid.add(Cell(cell.words, cell.paragraphs))
            grid.end_row()
        return table_texts(grid.rows, len(table.findall("table-header-rows/table-row")))

    def _list(self, element: Element) -> _List:
        first = element.find("*/*")
        name = element.get("style-name") or (None if first is None else self._inherited(first, "list-style-name"))
        style = self._list_styles.get(name)
        earlier = element.get("continue-list") or (style if element.get("continue-numbering") == "true" else "-")
        numbered = self._lists.get(earlier) or _List(style)
        numbered.style = style
        self._lists[element.get("id", "")] = self._lists[style] = numbered
        return numbered

    def _follows_outline(self, heading: Element) -> bool:
        return heading.get("is-list-header") != "true" and self._inherited(heading, "list-style-name") != ""

    def _inherited(self, element: Element, attribute: str, part: str = ".") -> str | None:
        """From that part of the style of a paragraph or a span, or of the styles that it is based on."""
        styles = self._styles if element.tag in ("p", "h") else self._text_styles
        name, seen = element.get("style-name"), set()
        while name in styles and name not in seen:
            if (found := styles[name].find(f"{part}[@{attribute}]")) is not None:
                return found.get(attribute)
            seen.add(name)
            name = styles[name].get("parent-style-name")
        return None

    def _paragraph(self, element: Element, label: str) -> Iterator[Text]:
        boxes: list[Text] = []
        words = self.effects.apply("".join(self._characters(element, boxes, Effect.PLAIN)))
        yield styled(label, words, _heading_level(element))
        yield from boxes

    def _characters(self, parent: Element, boxes: list[Text], outer: Effect) -> Iterator[str]:
        if self._inherited(parent, "display", "text-properties") == "none":
            return
        effect = self._effect(parent, outer)
        yield effect + (parent.text or "").replace("\n", " ")
        for element in parent:
            if element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag == "note":
                # The note of a struck clause is struck with it.
                if effect != Effect.STRUCK:
                    mark = f"[{len(self.notes) + 1}]"
                    self.notes.append(note(mark, self.blocks(element)))
                    yield Effect.PLAIN + mark
            elif element.tag == "fieldmark":
                yield _field_value(element)
            elif element.tag == "control":
                yield _control_value(self._controls.get(element.get("control")))
            elif element.tag in ("frame", "g") or element.find("p") is not None:
                boxes += [] if element.tag in _UNSEEN else self.blocks(element)
            elif element.tag not in _UNSEEN:
                yield from self._characters(element, boxes, effect)
            yield effect + (element.tail or "").replace("\n", " ")

    def _effect(self, element: Element, outer: Effect) -> Effect:
        line = self._inherited(element, "text-line-through-style", "text-properties")
        if line not in (None, "none") or (line is None and outer == Effect.STRUCK):
            return Effect.STRUCK
        position = self._inherited(element, "text-position", "text-properties")
        if position is None:
            return Effect.PLAIN if outer == Effect.STRUCK else outer
        if position.startswith(("sub", "-")):
            return Effect.LOWERED
        return Effect.PLAIN if position.startswith("0") else Effect.RAISED


def _rows(group: Element) -> Iterator[Element]:
    for element in group:
        if element.tag == "table-row":
            yield element
        elif element.tag in _ROW_GROUPS:
            yield from _rows(element)


def _field_value(field: Element) -> str:
    """Of a form field that came from Word."""
    values = {parameter.get("name"): parameter.get("value") for parameter in field}
    if field.get("type", "").endswith("FORMCHECKBOX"):
        return tick_box(values.get("Checkbox_Checked") == "true")
    entries = [entry.get("value", "") for entry in field.iterfind("param[@name='Dropdown_ListEntry']")]
    chosen = integer(values.get("Dropdown_Selected"), 0)
    return entries[chosen] if chosen < len(entries) else ""


def _control_value(control: Element | None) -> str:
    if control is None or control.tag == "password":
        return ""
    if control.tag in ("checkbox", "radio"):
        is_ticked = control.get("current-state") == "checked" or control.get("current-selected") == "true"
        return f" {tick_box(is_ticked)} {control.get('label', '')} "
    chosen = [option.get("label", "") for option in control.iterfind("option[@current-selected='true']")]
    return f" {', '.join(chosen) or control.get('current-value', '')} "


def _heading_level(element: Element) -> int:
    if element.tag == "h":
        return min(max(integer(element.get("outline-level"), 1), 1), 10)
    return int(element.get("style-name") == "Title")
