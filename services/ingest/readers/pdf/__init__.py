"""PDF files: their text layer, and OCR where a page has none."""

from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from citebus.errors import InvalidInputError, past_limit

from ...extracted import Extracted
from ...options import Options
from .pages import from_pages
from .pictures import Picture, picture_of
from .sheet import Sheet
from .text_layer import read_text_layer

# PDFium keeps all that it has parsed until the file is closed.
PAGES_PER_OPENING = 50


def read_pdf(file: BinaryIO, options: Options) -> Extracted:
    return from_pages(_read_pages(file, options), options, "PDF")


def _read_pages(file: BinaryIO, options: Options) -> Iterator[tuple[Sheet, Picture | None]]:
    for pdf, index in _pages(file, options):
        try:
            sheet = read_text_layer(pdf, index)
            picture = picture_of(pdf, index, sheet)
        except pdfium.PdfiumError:
            sheet, picture = Sheet(problem="The page is damaged."), None
        yield sheet, picture


def _pages(file: BinaryIO, options: Options) -> Iterator[tuple[pdfium.PdfDocument, int]]:
    with closing(_open(file)) as pdf:
        count = len(pdf)
    if count > options.pages:
        raise past_limit(f"The PDF, with {count:,} pages,", options.pages, "pages", "pages")
    for first in range(0, count, PAGES_PER_OPENING):
        with closing(_open(file)) as pdf:
            pdf.init_forms()
            for index in range(first, min(first + PAGES_PER_OPENING, count)):
                options.report(f"Reading page {index + 1:,} of {count:,}.")
                yield pdf, index


def _open(file: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise InvalidInputError("The PDF is encrypted. Save a copy with no password.") from None
        raise InvalidInputError("The file is damaged, or is not a PDF.") from None
