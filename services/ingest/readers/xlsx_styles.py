"""Edits a workbook so that the converter gives what its sheets show, where it would lose that."""

import re
from xml.etree.ElementTree import Element, SubElement

from .archives import rewritten
from .effects import Effect
from .numerals import integer

_HIDDEN_ROW = re.compile(rb"""(<(?:\w+:)?row\s[^>]*?)\bhidden=["']\w+["']""")
_STYLE_SHEET = re.compile(rb"<(?:\w+:)?styleSheet\b")
_RICH_TEXT = re.compile(rb"<(?:\w+:)?rPr\b")
_ALIGNMENTS = {"superscript": Effect.RAISED, "subscript": Effect.LOWERED}

# The built-in formats of Chinese, Japanese, Korean and Thai, whose codes are not in the file. Some are a date in
# one language and a time in another, so they show whichever of the two the value has.
LOCAL_DATES = {*range(27, 37), *range(50, 59), *range(71, 82)}
DATE_AND_TIME = "yyyy-mm-dd hh:mm:ss"

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
# Colours, currencies, padding and the places of digits, none of which tells a negative from a positive.
_NO_SIGN = re.compile(r'(?i)\[[^\]]*\]|[_*].|general|[0#?.,"\\\s]')
_LEADING_BRACKETS = re.compile(r"(?:\[[^$\]][^\]]*\])*")


def as_shown(_: str, xml: bytes) -> bytes:
    if _STYLE_SHEET.search(xml):
        return rewritten(xml, _mend_formats)
    if b"hidden=" in xml:
        # The converter leaves out hidden rows, and a filter that was left on hides most of them.
        xml = _HIDDEN_ROW.sub(rb"\1", xml)
    return rewritten(xml, _mark_runs) if _RICH_TEXT.search(xml) else xml


def _mark_runs(part: Element) -> None:
    """A run with no font of its own has the cell's, which the cell's format marks."""
    for run in part.iterfind(".//{*}r"):
        font, text = run.find("{*}rPr"), run.find("{*}t")
        if font is not None and text is not None:
            text.text = _effect(font) + (text.text or "")


def _effect(font: Element) -> Effect:
    strike, alignment = font.find("{*}strike"), font.find("{*}vertAlign")
    if strike is not None and strike.get("val") not in ("0", "false"):
        return Effect.STRUCK
    return Effect.PLAIN if alignment is None else _ALIGNMENTS.get(alignment.get("val", ""), Effect.PLAIN)


def _mend_formats(styles: Element) -> None:
    namespace = styles.tag.removesuffix("styleSheet")
    formats = styles.find("{*}numFmts")
    if formats is None:
        formats = SubElement(styles, f"{namespace}numFmts")
    codes = dict.fromkeys(LOCAL_DATES, DATE_AND_TIME)
    codes |= {integer(each.get("numFmtId"), 0): _mended(each.get("formatCode", "")) for each in formats}
    effects = dict(enumerate(map(_effect, styles.iterfind("{*}fonts/{*}font"))))
    unused = max(codes) + 1
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        effect = effects.get(integer(style.get("fontId"), 0), Effect.PLAIN)
        if effect != Effect.PLAIN:
            codes[unused] = f'"{effect}"General;"{effect}-"General;"{effect}"General;"{effect}"@'
            style.set("numFmtId", str(unused))
            unused += 1
    formats.clear()
    for number, code in codes.items():
        SubElement(formats, f"{namespace}numFmt", numFmtId=str(number), formatCode=code)


def _mended(code: str) -> str:
    """Gives a date a code that the converter knows, and a minus to a negative that only a colour would show."""
    first, *rest = _sections(code)
    places = re.sub(_LITERAL, "", first).lower()
    if not re.search("[0#?@]|general", places) and re.search("[ydgeb]", places):
        return DATE_AND_TIME if "h" in places else "yyyy-mm-dd"
    # With a condition the second section is not for negatives, and the converter writes the sign.
    if not rest or re.search(r"\[[<>=]", code) or not re.search("(?i)[0#?]|general", rest[0]):
        return code
    if set(_NO_SIGN.sub("", rest[0])) <= set(_NO_SIGN.sub("", first)):
        rest[0] = _LEADING_BRACKETS.sub(r"\g<0>-", rest[0], count=1)
    return ";".join([first, *rest])


def _sections(code: str) -> list[str]:
    """For positives, negatives, zero and text."""
    sections = []
    position = 0
    while position <= len(code) and (section := _SECTION.match(code, position)):
        sections.append(section[0])
        position = section.end() + 1
    return sections
