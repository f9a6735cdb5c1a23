"""Reading a passage by the offsets of its document."""

from collections.abc import Sequence

from citebus.v1.artifacts_pb2 import Citation, Page, Passage


def text_at(passage: Passage, start: int, end: int) -> str:
    return passage.text[start - passage.start : end - passage.start]


def page_at(pages: Sequence[Page], offset: int) -> int | None:
    return next((page.number for page in pages if offset < page.end), None)


def labelled(title: str, section: str, text: str) -> str:
    """A text as the models read it: under its document's title and its headings."""
    return "\n".join(filter(None, (title, section, text)))


def cite(number: int, passage: Passage, start: int, end: int) -> Citation:
    return Citation(
        number=number,
        ref=passage.ref,
        document_id=passage.document_id,
        document=passage.document,
        connection=passage.connection,
        section=passage.section,
        page=page_at(passage.pages, start),
        start=start,
        end=end,
        quote=text_at(passage, start, end),
    )
