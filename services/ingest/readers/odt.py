"""OpenDocument text, with its automatic numbers, and with tracked changes as if accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.etree.ElementTree import Element

from ..extracted import Extracted, Text, assemble
from ..options import Options
from .archives import damaged, encrypted, open_archive
from .blocks import note, row, running, styled
from .numerals import integer, numeral

# Deleted text is kept under "tracked-changes". A "number" is what some program last showed, and is counted afresh.
_UNSEEN = {"tracked-changes", "annotation", "number", "desc", "binary-data", "forms", "ruby-text", "script"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}


def read_odt(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "ODT", options) as archive:
        if archive.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise encrypted()
        content, styles = archive.xml("content.xml"), archive.xml("styles.xml")
        if (body := content.find("body/text")) is None:
            raise damaged("ODT")
        story = _Story([*styles.iterfind("styles/*"), *content.iterfind("automatic-styles/*")])
        texts = list(story.blocks(body))
        margins = [text for page in styles.iter("master-page") for text in story.blocks(page)]
        return assemble([*texts, *story.notes, *running(margins)])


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
    def __init__(self, styles: list[Element]) -> None:
        self._list_styles = {style.get("name"): style for style in styles if style.tag == "list-style"}
        self._styles = {style.get("name"): style for style in styles if style.get("family") == "paragraph"}
        self._outline = _List(next((style for style in styles if style.tag == "outline-style"), None))
        # By id, and the latest of each style by that.
        self._lists: dict[str | Element | None, _List] = {}
        self.notes: list[Text] = []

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
            elif element.tag == "table-row":
                yield from row([list(self.blocks(cell)) for cell in element])
            elif element.tag not in _UNSEEN and element.get("display") not in ("none", "false"):
                yield from self.blocks(element)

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

    def _inherited(self, paragraph: Element, attribute: str) -> str | None:
        name, seen = paragraph.get("style-name"), set()
        while name in self._styles and name not in seen:
            if attribute in self._styles[name].attrib:
                return self._styles[name].get(attribute)
            seen.add(name)
            name = self._styles[name].get("parent-style-name")
        return None

    def _paragraph(self, element: Element, label: str) -> Iterator[Text]:
        boxes: list[Text] = []
        yield styled(label, "".join(self._characters(element, boxes)), _heading_level(element))
        yield from boxes

    def _characters(self, parent: Element, boxes: list[Text]) -> Iterator[str]:
        yield (parent.text or "").replace("\n", " ")
        for element in parent:
            if element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag == "note":
                yield (mark := f"[{len(self.notes) + 1}]")
                self.notes.append(note(mark, self.blocks(element)))
            elif element.tag in ("frame", "g") or element.find("p") is not None:
                boxes += [] if element.tag in _UNSEEN else self.blocks(element)
            elif element.tag not in _UNSEEN:
                yield from self._characters(element, boxes)
            yield (element.tail or "").replace("\n", " ")


def _heading_level(element: Element) -> int:
    if element.tag == "h":
        return min(max(integer(element.get("outline-level"), 1), 1), 10)
    return int(element.get("style-name") == "Title")
