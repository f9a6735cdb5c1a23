"""The numbers that Word puts before paragraphs. They are not in the file: Word counts as it shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .numerals import integer, numeral

LEVELS = 9
_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen "
    "Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth "
    "Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth",
}


def value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def is_on(element: Element | None, path: str) -> bool:
    return value(element, path) not in (None, "0", "false", "off")


class Styles:
    def __init__(self, styles: Element) -> None:
        self.by_id = {style.get("styleId"): style for style in styles.findall("style")}

    def lineage(self, paragraph: Element) -> Iterator[Element]:
        """The paragraph, its style, and the styles that that is based on. The first to set a property wins."""
        yield paragraph
        yield from self._based_on(value(paragraph, "pPr/pStyle"))

    def run_properties(self, run: Element, paragraph: Element) -> list[Element]:
        """Those of the run, of its styles, and of its paragraph's styles. The first to set a property wins."""
        sources = [run, *self._based_on(value(run, "rPr/rStyle")), *self._based_on(value(paragraph, "pPr/pStyle"))]
        return [properties for source in sources if (properties := source.find("rPr")) is not None]

    def _based_on(self, name: str | None) -> Iterator[Element]:
        seen = set()
        while name and name in self.by_id and name not in seen:
            seen.add(name)
            yield self.by_id[name]
            name = value(self.by_id[name], "basedOn")

    def heading_level(self, paragraph: Element) -> int:
        for source in self.lineage(paragraph):
            if (outline := value(source, "pPr/outlineLvl")) is not None:
                return (integer(outline, LEVELS) + 1) % (LEVELS + 1)
            if named := re.fullmatch(r"(?i)title|heading (\d)", value(source, "name") or ""):
                return int(named[1] or 1)
        return 0


class Numbers:
    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get("numId"): each for each in numbering.findall("num")}
        self._schemes = {each.get("abstractNumId"): each for each in numbering.findall("abstractNum")}
        # Lists of one scheme count together, until one of them restarts it.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        lineage = list(self._styles.lineage(paragraph))
        numbered = self._lists.get(_inherited(lineage, "pPr/numPr/numId"))
        if numbered is None or (scheme := self._scheme(numbered)) is None:
            return ""
        defined = [*scheme.findall("lvl"), *numbered.findall("lvlOverride/lvl")]
        levels = {integer(level.get("ilvl"), 0): level for level in defined}
        depth = _depth(lineage, levels)
        if depth not in levels or depth >= LEVELS:
            return ""
        counts = self._counts[scheme]
        self._count(numbered, levels, counts, depth)
        if value(levels[depth], "numFmt") == "bullet":
            return ""

        def written(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return _written(counts[at], levels.get(at), is_on(levels[depth], "isLgl")) if at in counts else ""

        return re.sub(r"%([1-9])", written, value(levels[depth], "lvlText") or "")

    def _scheme(self, numbered: Element) -> Element | None:
        scheme = self._schemes.get(value(numbered, "abstractNumId"))
        if link := value(scheme, "numStyleLink"):
            linked = self._lists.get(value(self._styles.by_id.get(link), "pPr/numPr/numId"))
            return self._schemes.get(value(linked, "abstractNumId"))
        return scheme

    def _count(self, numbered: Element, levels: dict[int, Element], counts: dict[int, int], depth: int) -> None:
        overrides = {
            integer(each.get("ilvl"), 0): value(each, "startOverride") for each in numbered.iter("lvlOverride")
        }
        for at in range(depth + 1):
            if at == depth and overrides.get(at) is not None and (numbered, at) not in self._restarted:
                self._restarted.add((numbered, at))
                counts.pop(at, None)
            if at not in counts:
                # A level that was skipped counts as begun: 2.1.1 straight after 2 is followed by 2.2.
                counts[at] = integer(overrides.get(at) or value(levels.get(at), "start"), 0)
            elif at == depth:
                counts[at] += 1
        for deeper in range(depth + 1, LEVELS):
            if depth < integer(value(levels.get(deeper), "lvlRestart"), deeper):
                counts.pop(deeper, None)


def _inherited(lineage: list[Element], path: str) -> str:
    return next((found for source in lineage if (found := value(source, path)) is not None), "")


def _depth(lineage: list[Element], levels: dict[int, Element]) -> int:
    """A style may name its level, or the level may name the style."""
    of_style = {style: depth for depth, level in levels.items() if (style := value(level, "pStyle"))}
    for source in lineage:
        if (style := source.get("styleId", "")) in of_style:
            return of_style[style]
        if (depth := value(source, "pPr/numPr/ilvl")) is not None:
            return integer(depth, 0)
    return 0


def _written(number: int, level: Element | None, legal: bool) -> str:
    """Legal numbering turns the "II" of Article II into the 2 of Section 2.01."""
    style = value(level, "numFmt") or value(level, "AlternateContent/Fallback/numFmt") or ""
    if legal and style != "decimalZero":
        return str(number)
    if style in ("none", "bullet"):
        return ""
    if style == "ordinal":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if 0 < number <= len(words := _WORDS.get(style, "").split()):
        return words[number - 1]
    return numeral(number, _STYLES.get(style, "1"))
