"""HTML, and through it Markdown and mail: a paragraph for each block, and for each row of a table."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_body_declared_encoding

from citebus.text.decoding import decode

from ..extracted import Extracted, Text, assemble, printable, tidy
from ..options import Options
from .blocks import tick_box
from .effects import Effect, Effects
from .html_styles import effects_in
from .numerals import integer, numeral
from .tables import Grid, cell_of, table_texts

_UNSEEN = "head, script, style, noscript, template, nav, svg, iframe, option:not([selected]), button, [hidden]"
# The kinds of input that show no value of a form.
_NO_VALUE = {"hidden", "password", "submit", "reset", "button", "image", "file", "search"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}


def read_html(file: BinaryIO, options: Options) -> Extracted:
    data = file.read()
    return from_html(decode(data, html_body_declared_encoding(data) or options.legacy_encoding))


def from_html(markup: str) -> Extracted:
    tree = LexborHTMLParser(markup)
    title = tree.css_first("head > title")
    words = title.text() if title else ""
    effects = effects_in(tree)
    for unseen in reversed(tree.css(_UNSEEN)):
        unseen.decompose()
    _number_lists(tree)
    page = _Page(effects)
    return assemble(page.read(tree.body) if tree.body else (), words, page.effects.warnings)


def _number_lists(tree: LexborHTMLParser) -> None:
    """Clauses are cited by the numbers that a browser would show."""
    for ordered in tree.css("ol"):
        number = integer(ordered.attributes.get("start"), 1) - 1
        for item in (child for child in ordered.iter() if child.tag == "li"):
            number = integer(item.attributes.get("value"), number + 1)
            item.attrs["data-label"] = f"{numeral(number, ordered.attributes.get('type') or '1')}. "


@dataclass
class _Table:
    grid: Grid = field(default_factory=Grid)
    # The rows at its top that are marked as the names of its columns.
    marked_rows: int = 0


class _Page:
    def __init__(self, effects_by_element: dict[int, Effect]) -> None:
        self.effects = Effects()
        self._effects_by_element = effects_by_element
        self._open_effects = [Effect.PLAIN]
        self._open_tables: list[_Table] = []
        # The paragraphs of the page, and then those of each cell that is open.
        self._texts: list[list[Text]] = [[]]
        self._pieces: list[str] = []
        self._label = ""
        self._level = 0
        self._preformatted = 0

    def read(self, body: LexborNode) -> list[Text]:
        for node, opening in _walk(body):
            if node.tag == "-text":
                text = printable(node.text_content or "")
                self._write(text if self._preformatted else text.replace("\n", " "))
            elif opening and node.is_element_node:
                self._open(node)
            elif not opening:
                self._close(node)
        self._end_paragraph()
        return self._texts[0]

    def _write(self, text: str) -> None:
        effect = self._open_effects[-1]
        self._pieces.append(text if effect == Effect.PLAIN else effect + text + Effect.PLAIN)

    def _open(self, node: LexborNode) -> None:
        tag, outer = node.tag, self._open_effects[-1]
        self._open_effects.append(outer if outer == Effect.STRUCK else self._effects_by_element.get(node.mem_id, outer))
        if tag in _BLOCKS:
            self._end_paragraph()
        if tag == "br":
            self._write("\n")
        elif tag == "input":
            self._write(_input_value(node))
        elif tag == "option":
            self._write(" ")
        elif tag == "li":
            self._label = node.attributes.get("data-label") or ""
        elif tag == "pre":
            self._preformatted += 1
        elif tag in _HEADINGS:
            self._level = _HEADINGS[tag]
        elif tag == "table":
            self._open_tables.append(_Table())
        elif tag == "tr" and self._open_tables:
            self._open_tables[-1].grid.start_row()
        elif tag in ("td", "th") and self._open_tables:
            self._texts.append([])

    def _close(self, node: LexborNode) -> None:
        tag = node.tag
        self._open_effects.pop()
        if tag in _BLOCKS:
            self._end_paragraph()
        if tag == "li":
            self._label = ""
        elif tag == "pre":
            self._preformatted -= 1
        elif tag in _HEADINGS:
            self._level = 0
        elif tag == "table":
            table = self._open_tables.pop()
            self._texts[-1] += table_texts(table.grid.rows, table.marked_rows)
        elif tag == "tr" and self._open_tables:
            table = self._open_tables[-1]
            table.grid.end_row()
            if _names_columns(node) and len(table.grid.rows) == table.marked_rows + 1:
                table.marked_rows += 1
        elif tag in ("td", "th") and self._open_tables:
            columns, rows = (integer(node.attributes.get(span), 1) for span in ("colspan", "rowspan"))
            # A span of no rows reaches to the end.
            self._open_tables[-1].grid.add(cell_of(self._texts.pop()), columns, rows or sys.maxsize)

    def _end_paragraph(self) -> None:
        if self._pieces and (words := tidy(self.effects.apply("".join(self._pieces)))):
            self._texts[-1].append(Text(self._label + words, self._level))
            self._label = ""
        self._pieces = []


def _names_columns(row: LexborNode) -> bool:
    in_head = row.parent is not None and row.parent.tag == "thead"
    return in_head or not any(cell.tag == "td" and cell.text(strip=True) for cell in row.iter())


def _input_value(node: LexborNode) -> str:
    kind = (node.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return f" {tick_box('checked' in node.attributes)} "
    return "" if kind in _NO_VALUE else f" {node.attributes.get('value') or ''} "


def _walk(root: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """Each element as it opens and as it closes. Pages nest deeper than Python recurses."""
    stack = [(root, True)]
    while stack:
        node, opening = stack.pop()
        yield node, opening
        if opening and node.is_element_node:
            stack.append((node, False))
            stack.extend((child, True) for child in reversed(list(node.iter(include_text=True))))
