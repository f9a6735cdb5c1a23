"""Makes a document of pages, some of which have a picture that is still to be read by OCR."""

import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from citebus.errors import InvalidInputError

from ...extracted import READABLE, Extracted
from ...options import Options
from ..effects import STRUCK_WARNING
from .flow import running_text
from .margins import remove_margins
from .pictures import Picture
from .sheet import Sheet
from .table_rows import write_out_tables

OCR_AT_ONCE = min(os.cpu_count() or 1, 4)
LISTED_PAGES = 20


def from_pages(pages: Iterable[tuple[Sheet, Picture | None]], options: Options, kind: str) -> Extracted:
    sheets = _recognised(pages, options.ocr_languages)
    doubtful = write_out_tables(sheets)
    remove_margins(sheets)
    extracted = running_text(sheets)
    causes = list(dict.fromkeys(sheet.problem for sheet in sheets if sheet.problem))
    if causes and not READABLE.search(extracted.text):
        raise InvalidInputError(f"No page of the {kind} could be read. {causes[0]}")
    for cause in causes:
        listed = _listed([number for number, sheet in enumerate(sheets, 1) if sheet.problem == cause])
        extracted.warnings.append(f"These pages could not be read, and cannot be searched: {listed}. {cause}")
    if doubtful:
        extracted.warnings.append(
            f"These pages have a table whose cells are not clear: {_listed(doubtful)}. "
            "Check a value from it against the page."
        )
    if any(sheet.has_struck_text for sheet in sheets):
        extracted.warnings.append(STRUCK_WARNING)
    return extracted


def _recognised(pages: Iterable[tuple[Sheet, Picture | None]], languages: str) -> list[Sheet]:
    sheets: list[Sheet] = []
    recognising: deque[Future[None]] = deque()
    with ThreadPoolExecutor(OCR_AT_ONCE) as threads:
        for sheet, picture in pages:
            sheets.append(sheet)
            if picture:
                # It loads NumPy, which a file with no scans need not wait for.
                from .ocr import recognise

                recognising.append(threads.submit(recognise, picture, sheet, languages))
            # Pictures are large, so only one waits.
            if len(recognising) > OCR_AT_ONCE:
                recognising.popleft().result()
        for rest in recognising:
            rest.result()
    return sheets


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:LISTED_PAGES])) + (" and more" if numbers[LISTED_PAGES:] else "")
