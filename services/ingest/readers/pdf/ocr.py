"""Reads the picture of a page: its lines with Tesseract, and its ruled tables cell by cell."""

import math
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from statistics import mean, median, mode
from typing import NamedTuple

from PIL import Image

from ...extracted import READABLE
from .bidi import RIGHT_TO_LEFT
from .order import in_reading_order, with_tables
from .pictures import Picture, has_only_a_stamp
from .scan_rules import cells_in, erased, straightened, struck_text, without_rules
from .scan_tables import read_across, read_ruled, with_rows_read_across
from .sheet import Box, Run, Sheet, standing_for
from .tesseract import FAIR_CONFIDENCE, LEAST_CONFIDENCE, WHOLE_PAGE, Found, OcrError, levelled, read_images

# A page with no words is blank if less than this share of it is dark.
MARKS = 0.003


class _Reading(NamedTuple):
    image: Image.Image
    # With no rules or shading.
    clean: Image.Image
    # The cells of each table or box.
    boxes: list[list[Box]]
    lines: list[list[Found]]

    @property
    def confidence(self) -> float:
        """That of the middling word."""
        return median([word.confidence for line in self.lines for word in line] or [0])


def recognise(picture: Picture, sheet: Sheet, languages: str) -> None:
    """Adds what it reads to the sheet, or else the reason why not."""
    try:
        reading = _read_page(straightened(picture.image), picture.scale, languages)
        if reading.confidence < FAIR_CONFIDENCE and not picture.is_inset:
            # Tesseract reads a page that is upright or lies on one side. Turned over, so do the other two.
            turned = _read_page(reading.image.rotate(180), picture.scale, languages)
            reading = max(reading, turned, key=attrgetter("confidence"))
        if reading.confidence >= LEAST_CONFIDENCE:
            if struck := struck_text(reading.clean, picture.scale, _direction(reading.lines)):
                sheet.has_struck_text = True
                reading = _read_page(erased(reading.image, picture.scale, struck), picture.scale, languages)
            if picture.is_inset:
                reading = reading._replace(lines=[line for line in reading.lines if _is_legible(line)])
            _add(_in_order(reading, picture.scale, languages), picture, sheet)
        elif picture.ink > MARKS and (not sheet.lines or (reading.lines and not picture.is_inset)):
            sheet.problem = (
                f"OCR found no legible text in the language {languages} (CITEBUS_INGEST__OCR_LANGUAGES). "
                "If there is some, scan it again more clearly."
            )
    except OcrError as error:
        sheet.problem = str(error)


def _read_page(image: Image.Image, scale: float, languages: str) -> _Reading:
    boxes = cells_in(image, scale)
    clean = without_rules(image, scale, boxes)
    [lines] = read_images([clean], scale, languages, WHOLE_PAGE)
    return _Reading(image, clean, boxes, lines)


def _in_order(reading: _Reading, scale: float, languages: str) -> list[Run]:
    turns = _direction(reading.lines)
    lines = levelled(reading.lines, turns)
    tables = []
    for cells in reading.boxes:
        if len(cells) > 2 and (table := read_ruled(reading.image, scale, cells, turns, languages)):
            tables.append(table)
    lines = _outside(lines, [table.box for table in tables])
    ordered = in_reading_order(lines, [])
    if unruled := [line.table for line in ordered if line.table and len(line.table.columns) > 2]:
        lines = with_rows_read_across(lines, unruled, read_across(reading.clean, scale, turns, languages), tables)
        ordered = in_reading_order(lines, [])
    return with_tables(ordered, tables)


def _is_legible(line: list[Found]) -> bool:
    """Tesseract finds some letters in any chart or photograph."""
    return mean(word.confidence for word in line) >= FAIR_CONFIDENCE


def _outside(lines: list[list[Run]], boxes: list[Box]) -> list[list[Run]]:
    return [rest for line in lines if (rest := [word for word in line if not any(box.holds(word) for box in boxes)])]


def _direction(lines: list[list[Found]]) -> int:
    """The quarter turns by which most lines run."""
    steps = []
    for word, following in (pair for line in lines for pair in pairwise(line)):
        angle = math.atan2(following.box.top - word.box.top, following.box.left - word.box.left)
        steps.append((round(angle / math.pi * 2) + (2 if RIGHT_TO_LEFT.search(word.text) else 0)) % 4)
    return mode(steps or [0])


def _add(scanned: list[Run], picture: Picture, sheet: Sheet) -> None:
    """Among the typed lines, by its height on the page."""
    if has_only_a_stamp(sheet) and not picture.is_inset:
        sheet.asides += [line.text for line in sheet.lines]
        sheet.lines = scanned
        return
    x, y = picture.corner
    moved = [
        standing_for(replace(line.table, box=line.table.box.moved(x, y)))
        if line.table
        else line._replace(left=line.left + x, right=line.right + x, y=line.y + y)
        for line in scanned
        if line.table or READABLE.search(line.text)
    ]
    middle = mean([line.y for line in moved] or [0])
    place = next((at for at, line in enumerate(sheet.lines) if line.y > middle), len(sheet.lines))
    sheet.lines[place:place] = moved
