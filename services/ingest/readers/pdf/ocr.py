"""Reads the picture of a page with Tesseract."""

import csv
import math
import os
import subprocess
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium
from pypdfium2 import raw

from ...extracted import READABLE, printable
from .order import in_reading_order
from .sheet import Run, Sheet, upright

DOTS_PER_POINT = 300 / 72
MOST_PIXELS = 20_000_000
# A scan may have this much text stamped on it: a page number, a Bates number, the id of a signing service.
LONGEST_STAMP = 300
# Shares of the page that are dark. Below the first it is blank, and so it is below the second if that is no words.
DUST, MARKS = 0.00002, 0.003
LEAST_CONFIDENCE, FAIR_CONFIDENCE = 50, 75
_LACKS_LANGUAGE = b"Failed loading language"
_LIGHT = bytes(range(176, 256))


@dataclass(frozen=True)
class Picture:
    # A byte of grey for each pixel.
    pixels: bytes
    width: int
    scale: float
    ink: float


def picture_of(pdf: pdfium.PdfDocument, index: int, sheet: Sheet) -> Picture | None:
    """None where the page is blank, or its text layer is all there is to read."""
    characters = sum(len(READABLE.findall(line.text)) for line in sheet.lines[:LONGEST_STAMP])
    if characters > LONGEST_STAMP:
        return None
    with closing(pdf[index]) as page:
        area = max(math.prod(page.get_size()), 1)
        if characters:
            if sum(map(_area, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))) < area / 3:
                return None
            # The stamp has been read, and must not be read twice.
            for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
                if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                    return None  # It has been through OCR before.
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        elif not raw.FPDFPage_CountObjects(page):
            return None
        scale = min(DOTS_PER_POINT, math.sqrt(MOST_PIXELS / area))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            pixels, width = bytes(bitmap.buffer), bitmap.stride
    ink = len(pixels.translate(None, _LIGHT)) / len(pixels)
    return Picture(pixels, width, scale, ink) if ink > DUST else None


def _area(image: pdfium.PdfObject) -> float:
    """On the page. Its own matrix is relative to the forms that it lies in."""
    area = 1.0
    while image is not None:
        matrix = image.get_matrix()
        area, image = area * abs(matrix.a * matrix.d - matrix.b * matrix.c), image.container
    return area


def recognise(picture: Picture, sheet: Sheet, languages: str) -> None:
    """Adds what it reads to the sheet, or else the reason why not."""
    try:
        lines, confidence = _run(picture, languages)
        if confidence < FAIR_CONFIDENCE:
            # Tesseract reads a page that is upright or lies on one side. Turned over, so do the other two.
            turned = _run(replace(picture, pixels=picture.pixels[::-1]), languages)
            lines, confidence = max((lines, confidence), turned, key=lambda result: result[1])
    except FileNotFoundError:
        sheet.problem = (
            "Scanned pages need OCR, and Tesseract is not installed where the ingest service runs. "
            "Install it (apt install tesseract-ocr, or brew install tesseract), and ingest the file with --reread."
        )
    except subprocess.CalledProcessError as error:
        sheet.problem = f"Tesseract failed at OCR, with status {error.returncode}."
        if _LACKS_LANGUAGE in error.stderr:
            sheet.problem = f"Tesseract lacks the OCR data for {languages} (CITEBUS_INGEST__OCR_LANGUAGES). Install it."
    else:
        if confidence >= LEAST_CONFIDENCE:
            sheet.asides += [line.text for line in sheet.lines]
            sheet.lines = in_reading_order(lines, [])
        elif picture.ink > MARKS and (lines or not sheet.lines):
            sheet.problem = (
                f"OCR found no legible text in the language {languages} (CITEBUS_INGEST__OCR_LANGUAGES). "
                "If there is some, scan it again more clearly."
            )


def _run(picture: Picture, languages: str) -> tuple[list[list[Run]], float]:
    """The words of each line, and how sure Tesseract is of the middling one, out of 100."""
    dpi = str(round(picture.scale * 72))
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", languages, "--dpi", dpi, "-c", "tessedit_create_tsv=1"],
        input=b"P5 %d %d 255\n%b" % (picture.width, len(picture.pixels) // picture.width, picture.pixels),
        capture_output=True,
        check=True,
        # Its own threads make it slower, when pages are read side by side.
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    if _LACKS_LANGUAGE in done.stderr:
        # With one of several languages it would go on, and misread the others.
        raise subprocess.CalledProcessError(1, done.args, stderr=done.stderr)
    found = defaultdict(list)
    for word in csv.DictReader(
        done.stdout.decode(errors="replace").split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        # A rule of a table, or an underline, is read as one of these.
        if text := printable(word["text"] or "").strip(" _|"):
            left, top, width, height = (int(word[side]) / picture.scale for side in ("left", "top", "width", "height"))
            box = left, top, left + width, top + height
            found[word["block_num"], word["par_num"], word["line_num"]].append((text, box, float(word["conf"])))
    if not found:
        return [], 0
    steps = (math.atan2(b[1][1] - a[1][1], b[1][0] - a[1][0]) for line in found.values() for a, b in pairwise(line))
    [(turns, _)] = Counter(round(step / math.pi * 2) % 4 for step in steps).most_common(1) or [(0, 0)]
    lines = [[upright(text, box, turns) for text, box, _ in line] for line in found.values()]
    # Its boxes hug the letters, so a word's height and middle depend on which letters it has.
    size = 1.5 * median(word.size for line in lines for word in line)
    middles = [median(word.y for word in line) for line in lines]
    levelled = [[word._replace(y=y, size=size) for word in line] for line, y in zip(lines, middles, strict=True)]
    return levelled, median(confidence for line in found.values() for *_, confidence in line)
