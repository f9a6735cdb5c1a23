"""PowerPoint files: a page for each slide, with its speaker's notes."""

import re
from typing import BinaryIO
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

from citebus.errors import past_limit

from ..extracted import Extracted, Text, assemble_pages
from ..options import Options
from .archives import links_of, open_archive, rewritten
from .converted import Story, convert
from .effects import Effect

_SLIDE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide"
_ANCHOR = re.compile(r"slide-(\d+)")
_SHIFTED = re.compile(rb"""baseline=["']-?[1-9]""")


def read_pptx(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "PPTX", options) as archive:
        main = archive.first_related("", "officeDocument")
        count = len(archive.xml(main).findall("sldIdLst/sldId"))
        if count > options.pages:
            raise past_limit(f"The presentation, with {count:,} slides,", options.pages, "pages", "pages")
        slides = {links_of(slide): slide for slide in archive.related(main, "slide").values()}
        data = archive.edited(lambda name, xml: _linked(xml, slides[name]) if name in slides else _marked(xml))
    pages: list[list[Text]] = [[] for _ in range(max(count, 1))]
    page = pages[0]
    story = Story()
    for block in convert(data, "pptx").blocks:
        if block.content and (anchor := _ANCHOR.fullmatch(block.content[0].anchor or "")):
            page = pages[int(anchor[1]) - 1]
        page += story.texts([block])
    extracted = assemble_pages(pages)
    extracted.warnings = story.effects.warnings
    return extracted


def _marked(xml: bytes) -> bytes:
    return rewritten(xml, _mark_shifted_runs) if _SHIFTED.search(xml) else xml


def _mark_shifted_runs(part: Element) -> None:
    for run in part.iterfind(".//{*}r"):
        properties, text = run.find("{*}rPr"), run.find("{*}t")
        shift = "0" if properties is None else properties.get("baseline", "0")
        if text is not None and text.text and not shift.startswith("0"):
            text.text = (Effect.LOWERED if shift.startswith("-") else Effect.RAISED) + text.text + Effect.PLAIN


def _linked(links: bytes, slide: str) -> bytes:
    """The converter marks where a slide starts only if something links to it, so each gets a link to itself."""
    link = f'<Relationship Id="itself" Type="{_SLIDE}" Target={quoteattr("/" + slide)}/></Relationships>'
    return links.replace(b"</Relationships>", link.encode())
