"""PowerPoint files: a page for each slide, with its speaker's notes."""

import re
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from citebus.errors import past_limit

from ..extracted import Extracted, Text, assemble_pages
from ..options import Options
from .archives import links_of, open_archive
from .converted import convert, texts

_SLIDE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide"
_ANCHOR = re.compile(r"slide-(\d+)")


def read_pptx(file: BinaryIO, options: Options) -> Extracted:
    with open_archive(file, "PPTX", options) as archive:
        main = archive.first_related("", "officeDocument")
        count = len(archive.xml(main).findall("sldIdLst/sldId"))
        if count > options.pages:
            raise past_limit(f"The presentation, with {count:,} slides,", options.pages, "pages", "pages")
        slides = {links_of(slide): slide for slide in archive.related(main, "slide").values()}
        data = archive.edited(lambda name, xml: _linked(xml, slides[name]) if name in slides else xml)
    pages: list[list[Text]] = [[] for _ in range(max(count, 1))]
    page = pages[0]
    for block in convert(data, "pptx").blocks:
        if block.content and (anchor := _ANCHOR.fullmatch(block.content[0].anchor or "")):
            page = pages[int(anchor[1]) - 1]
        page += texts([block])
    return assemble_pages(pages)


def _linked(links: bytes, slide: str) -> bytes:
    """The converter marks where a slide starts only if something links to it, so each gets a link to itself."""
    link = f'<Relationship Id="itself" Type="{_SLIDE}" Target={quoteattr("/" + slide)}/></Relationships>'
    return links.replace(b"</Relationships>", link.encode())
