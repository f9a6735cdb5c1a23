"""PDF files: their text layer, and OCR where a page has none."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from citebus.errors import InvalidInputError, past_limit

from ...extracted import READABLE, Extracted
from ...options import Options
from .flow import running_text
from .margins import remove_margins
from .ocr import picture_of, recognise
from .sheet import Sheet
from .text_layer import read_text_layer

# PDFium keeps all that it has parsed until the file is closed.
PAGES_PER_OPENING = 50
OCR_AT_ONCE = min(os.cpu_count() or 1, 4)
LISTED_PAGES = 20


def read_pdf(file: BinaryIO, options: Options) -> Extracted:
    sheets = _read_sheets(file, options)
    remove_margins(sheets)
    extracted = running_text(sheets)
    for cause in dict.fromkeys(sheet.problem for sheet in sheets if sheet.problem):
        numbers = [str(number) for number, sheet in enumerate(sheets, 1) if sheet.problem == cause]
        listed = ", ".join(numbers[:LISTED_PAGES]) + (" and more" if numbers[LISTED_PAGES:] else "")
        extracted.warnings.append(f"These pages could not be read, and cannot be searched: {listed}. {cause}")
    if extracted.warnings and not READABLE.search(extracted.text):
        cause = next(sheet.problem for sheet in sheets if sheet.problem)
        raise InvalidInputError(f"No page of the PDF could be read. {cause}")
    return extracted


def _read_sheets(file: BinaryIO, options: Options) -> list[Sheet]:
    sheets: list[Sheet] = []
    recognising: deque[Future[None]] = deque()
    with ThreadPoolExecutor(OCR_AT_ONCE) as threads:
        for pdf, index in _pages(file, options):
            try:
                sheet = read_text_layer(pdf, index)
                if picture := picture_of(pdf, index, sheet):
                    recognising.append(threads.submit(recognise, picture, sheet, options.ocr_languages))
            except pdfium.PdfiumError:
                sheet = Sheet(problem="The page is damaged.")
            sheets.append(sheet)
            # Pictures are large, so only one waits.
            if len(recognising) > OCR_AT_ONCE:
                recognising.popleft().result()
        for rest in recognising:
            rest.result()
    return sheets


def _pages(file: BinaryIO, options: Options) -> Iterator[tuple[pdfium.PdfDocument, int]]:
    with closing(_open(file)) as pdf:
        count = len(pdf)
    if count > options.pages:
        raise past_limit(f"The PDF, with {count:,} pages,", options.pages, "pages", "pages")
    for first in range(0, count, PAGES_PER_OPENING):
        with closing(_open(file)) as pdf:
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
