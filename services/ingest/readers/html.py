"""HTML, and through it Markdown and mail: a paragraph for each block, and for each row of a table."""

from collections.abc import Iterator
from typing import BinaryIO

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_body_declared_encoding

from citebus.text.decoding import decode

from ..extracted import Extracted, Text, assemble, printable, tidy
from ..options import Options
from .blocks import LONGEST_ROW
from .numerals import integer, numeral

_UNSEEN = "head, script, style, noscript, template, nav, svg, iframe, select, button, [hidden]"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}


def read_html(file: BinaryIO, options: Options) -> Extracted:
    data = file.read()
    return from_html(decode(data, html_body_declared_encoding(data) or options.legacy_encoding))


def from_html(markup: str) -> Extracted:
    tree = LexborHTMLParser(markup)
    title = tree.css_first("head > title")
    words = title.text() if title else ""
    for unseen in reversed(tree.css(_UNSEEN)):
        unseen.decompose()
    _number_lists(tree)
    return assemble(_blocks(tree.body) if tree.body else (), words)


def _number_lists(tree: LexborHTMLParser) -> None:
    """Clauses are cited by the numbers that a browser would show."""
    for ordered in tree.css("ol"):
        number = integer(ordered.attributes.get("start"), 1) - 1
        for item in (child for child in ordered.iter() if child.tag == "li"):
            number = integer(item.attributes.get("value"), number + 1)
            item.attrs["data-label"] = f"{numeral(number, ordered.attributes.get('type') or '1')}. "


def _blocks(body: LexborNode) -> Iterator[Text]:
    pieces: list[str] = []
    label = ""
    row = None
    level = preformatted = 0
    for node, opening in _walk(body):
        tag = node.tag
        if tag == "-text":
            text = printable(node.text_content or "")
            pieces.append(text if preformatted else text.replace("\n", " "))
        elif tag == "br" and opening:
            pieces.append(" " if row else "\n")
        elif tag in ("td", "th") and opening and row and "".join(pieces).strip():
            pieces.append(" | ")
        elif tag in _BLOCKS and row and node.mem_id != row:
            pieces.append(" ")
        elif tag in _BLOCKS:
            if block := _tidy(pieces):
                yield Text(label + block, level)
                label = ""
            pieces = []
            row = node.mem_id if opening and tag == "tr" and len(node.text()) <= LONGEST_ROW else None
            if tag == "li":
                label = (node.attributes.get("data-label") or "") if opening else ""
            elif tag == "pre":
                preformatted += 1 if opening else -1
            elif tag in _HEADINGS:
                level = _HEADINGS[tag] if opening else 0
    if block := _tidy(pieces):
        yield Text(block)


def _walk(root: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """Each element as it opens and as it closes. Pages nest deeper than Python recurses."""
    stack = [(root, True)]
    while stack:
        node, opening = stack.pop()
        yield node, opening
        if opening and node.is_element_node:
            stack.append((node, False))
            stack.extend((child, True) for child in reversed(list(node.iter(include_text=True))))


def _tidy(pieces: list[str]) -> str:
    return tidy("".join(pieces)).removesuffix(" |")
