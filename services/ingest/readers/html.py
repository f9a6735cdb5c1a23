"""HTML, and through it Markdown and DOCX: a paragraph for each block, and for each row of a table."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_body_declared_encoding

from citebus.settings import Settings
from citebus.text.decoding import decode

from ..extracted import Extracted, Paragraph, printable

_UNSEEN = "head, script, style, noscript, template, nav, svg, iframe, select, button, [hidden]"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre"),
    *("section", "summary", "table", "tr", "ul"),
}
# A longer row is a page laid out as a table, whose blocks are paragraphs of their own.
LONGEST_ROW = 1000
_FRONT_MATTER = re.compile(r"\A---\n(\w[\w -]*:.*?)\n---\n", re.DOTALL)


def read_html(data: bytes, settings: Settings) -> Extracted:
    return from_html(decode(data, html_body_declared_encoding(data) or settings.ingest.legacy_encoding))


def read_markdown(data: bytes, settings: Settings) -> Extracted:
    # Text copied from a web page has no-break spaces, after which a "#" would be no heading.
    source = printable(decode(data, settings.ingest.legacy_encoding)).replace("\xa0", " ")
    # Left alone, front matter would be a heading. With HTML on, "<Customer name>" would vanish as a tag.
    source = _FRONT_MATTER.sub(r"```\n\1\n```\n", source)
    return from_html(MarkdownIt("js-default", {"html": False}).render(source))


def from_html(markup: str, *, number_lists: bool = True) -> Extracted:
    tree = LexborHTMLParser(markup)
    title = tree.css_first("head > title")
    extracted = Extracted("", [], " ".join(printable(title.text()).split()) if title else "")
    for unseen in reversed(tree.css(_UNSEEN)):
        unseen.decompose()
    if number_lists:
        _number_lists(tree)
    blocks, start = [], 0
    for block, level in _blocks(tree.body) if tree.body else ():
        blocks.append(block)
        extracted.paragraphs.append(Paragraph(start, start + len(block), level))
        start += len(block) + 2
    extracted.text = "\n\n".join(blocks)
    return extracted


def _number_lists(tree: LexborHTMLParser) -> None:
    """Clauses are cited by the numbers that a browser would show."""
    for ordered in tree.css("ol"):
        first = ordered.attributes.get("start") or ""
        letters = ordered.attributes.get("type") or "1"
        items = (child for child in ordered.iter() if child.tag == "li")
        for number, item in enumerate(items, int(first) if first.isdecimal() and len(first) < 9 else 1):
            if letters == "1":
                item.attrs["data-label"] = f"{number}. "
            elif letters in ("a", "A") and 0 < number <= 26:
                item.attrs["data-label"] = f"{chr(ord(letters) + number - 1)}. "


def _blocks(body: LexborNode) -> Iterator[tuple[str, int]]:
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
                yield label + block, level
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
        yield block, 0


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
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(filter(None, lines)).removesuffix(" |")
