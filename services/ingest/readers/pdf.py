"""PDF files that have a text layer."""

import re
import threading
from collections import Counter
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from citebus.errors import InvalidInputError, past_limit
from citebus.settings import Settings
from citebus.v1.artifacts_pb2 import Page

from ..extracted import Extracted, printable
from ..lines import find_paragraphs

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
# It joins a word that a hyphen split over two lines, and leaves this character for the hyphen.
_SPLIT = "\ufffe"
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?(\d{1,4})(?: ?(?:of|/) ?\d+)?[-– ]*")
MARGIN_LINES = 3


def read_pdf(data: bytes, settings: Settings) -> Extracted:
    with _PDFIUM:
        pages, scanned = _read_pages(data, settings.limits.pages)
    if scanned and not any(pages):
        raise InvalidInputError("The PDF is a scan with no text in it. Run it through OCR first.")
    texts = _mend_split_words(["\n".join(lines) for lines in _without_margins(pages)])
    text = "\n".join(filter(None, texts))
    extracted = Extracted(text, find_paragraphs(text))
    # A paragraph's line ends are only the page's width. Spaces in their place move no offset.
    extracted.text = "\n".join(text[each.start : each.end].replace("\n", " ") for each in extracted.paragraphs)
    start = 0
    for number, page in enumerate(texts, 1):
        extracted.pages.append(Page(number=number, start=start, end=start + len(page), unreadable=number in scanned))
        start = min(start + len(page) + bool(page), len(text))
    if scanned:
        listed = ", ".join(map(str, scanned[:20])) + (" and more" if scanned[20:] else "")
        extracted.warnings.append(f"These pages are images with no text, and cannot be searched: {listed}.")
    return extracted


def _read_pages(data: bytes, limit: int) -> tuple[list[list[str]], list[int]]:
    """The lines of each page, and the numbers of the pages that hold only images."""
    pages, scanned = [], []
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > limit:
                raise past_limit(f"The PDF, with {len(pdf):,} pages,", limit, "pages", "pages")
            for index in range(len(pdf)):
                with closing(pdf[index]) as page:
                    lines = printable(page.get_textpage().get_text_range()).split("\n")
                    pages.append([" ".join(line.split()) for line in lines if line.strip()])
                    if not pages[-1] and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(index + 1)
    except pdfium.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise InvalidInputError("The PDF is encrypted. Save a copy with no password.") from None
        raise InvalidInputError("The file is damaged, or is not a PDF.") from None
    return pages, scanned


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Drops page numbers and running headers, which would land inside a sentence that crosses pages."""

    def key(line: str, index: int) -> str | int:
        # Page numbers run in step with the pages, which a figure that ends a table does not.
        return int(number[1]) - index if (number := _PAGE_NUMBER.fullmatch(line)) else line

    counts = Counter(
        found
        for index, lines in enumerate(pages)
        for found in {key(line, index) for line in lines[:MARGIN_LINES] + lines[-MARGIN_LINES:]}
    )
    seen: set[str | int] = set()

    def margin(lines: list[str], index: int) -> int:
        for depth, line in enumerate(lines[:MARGIN_LINES]):
            found = key(line, index)
            if counts[found] < (3 if isinstance(found, int) else max(3, len(pages) / 2)):
                return depth
            if isinstance(found, str) and found not in seen:
                # A header is kept once, so that its words can still be found.
                seen.update(lines[:MARGIN_LINES])
                return depth
        return MARGIN_LINES

    kept = []
    for index, lines in enumerate(pages):
        body = lines[margin(lines, index) : max(len(lines) - margin(lines[::-1], index), 0)]
        kept.append(body or lines)
    return kept


def _mend_split_words(texts: list[str]) -> list[str]:
    """Keeps the hyphen, unless the document also has the word without one."""
    words = {word for text in texts for word in re.findall(r"\w+", text.lower())}

    def mend(split: re.Match[str]) -> str:
        whole = split[0].replace(_SPLIT, "")
        return whole if whole.lower() in words else split[0]

    return [re.sub(rf"\b\w+{_SPLIT}\w+", mend, text).replace(_SPLIT, "-") for text in texts]
