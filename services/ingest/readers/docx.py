"""Word files, with their automatic numbers, and with tracked changes as if accepted.

The libraries for this format lose the numbers or count them wrongly, and a contract names its clauses by them.
"""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from ..extracted import Extracted, Text, assemble
from ..options import Options
from .archives import Archive, damaged, open_archive
from .blocks import note, row, running, styled
from .docx_numbers import Numbers, Styles, is_on

_REMOVED = {"del", "moveFrom"}
# "rt" is the reading that is printed above a Japanese word.
_UNSEEN = {*_REMOVED, "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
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
    extracted = assemble(texts)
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

    def blocks(self, container: Element) -> Iterator[Text]:
        held = label = ""
        for element in _within(container, "p", "tr"):
            if element.tag == "tr":
                if element.find("trPr/del") is None:
                    yield from row([list(self.blocks(cell)) for cell in _within(element, "tc")])
                continue
            boxes: list[Element] = []
            words, held = held + "".join(self._characters(element, boxes)), ""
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

    def _characters(self, parent: Element, boxes: list[Element]) -> Iterator[str]:
        for element in _shown(parent):
            if element.tag == "t":
                yield element.text or ""
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag]
            elif element.tag == "sym":
                yield _SYMBOLS.get(element.get("font", ""), {}).get(element.get("char", "")[-2:].upper(), " ")
            elif element.tag == "checkBox":
                yield "☒" if is_on(element, "default" if element.find("checked") is None else "checked") else "☐"
            elif element.tag == "txbxContent":
                boxes.append(element)
            elif (content := self._notes.get((element.tag, element.get("id")))) is not None:
                yield self.marks.setdefault(content, f"[{len(self.marks) + 1}]")
            elif not (element.tag == "r" and is_on(element.find("rPr"), "vanish")):
                yield from self._characters(element, boxes)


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
