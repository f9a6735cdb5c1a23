"""Files of PowerPoint 97 to 2003: a page for each slide, with its speaker's notes."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import office_oxide

from citebus.errors import past_limit

from ..extracted import Extracted, Text, assemble_pages
from ..options import Options
from .archives import damaged, encrypted
from .blocks import styled
from .compound import read_disguised
from .effects import Effect, Effects
from .tables import Grid, cell_of, table_texts

_ALIGNMENTS = {"superscript": Effect.RAISED, "subscript": Effect.LOWERED}

Node = dict[str, Any]


def read_ppt(file: BinaryIO, options: Options) -> Extracted:
    if disguised := read_disguised(file, "PPT", options):
        return disguised
    try:
        document = office_oxide.Document.from_bytes(file.read(), "ppt").to_ir()
    except office_oxide.OfficeOxideError as error:
        raise encrypted() if "encrypted" in str(error).lower() else damaged("PPT") from None
    if document["metadata"]["format"] != "ppt":
        raise damaged("PPT")
    slides = document["sections"]
    if len(slides) > options.pages:
        raise past_limit(f"The presentation, with {len(slides):,} slides,", options.pages, "pages", "pages")
    effects = Effects()
    return assemble_pages(
        _texts([*slide["elements"], *(slide.get("speaker_notes") or ())], effects) for slide in slides
    )


def _texts(elements: list[Node], effects: Effects) -> Iterator[Text]:
    for element in elements:
        if element["type"] in ("paragraph", "heading"):
            yield styled("", effects.apply("".join(map(_marked, element["content"]))), element.get("level") or 0)
        elif element["type"] == "table":
            yield from _table(element, effects)
        elif element["type"] == "list":
            yield from _items(element, effects)
        elif element["type"] == "text_box":
            yield from _texts(element["content"], effects)


def _items(listed: Node, effects: Effects) -> Iterator[Text]:
    for item in listed["items"]:
        yield from _texts(item["content"], effects)
        if item.get("nested"):
            yield from _items(item["nested"], effects)


def _table(table: Node, effects: Effects) -> list[Text]:
    grid = Grid()
    for row in table["rows"]:
        grid.start_row()
        for cell in row["cells"]:
            grid.add(cell_of(_texts(cell["content"], effects)), cell.get("col_span") or 1, cell.get("row_span") or 1)
        grid.end_row()
    return table_texts(grid.rows)


def _marked(inline: Node) -> str:
    if inline["type"] == "line_break":
        return "\n"
    text: str = inline.get("text", "")
    return _ALIGNMENTS.get(inline.get("vertical_align", ""), Effect.PLAIN) + text
