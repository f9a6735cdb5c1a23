"""Runs Tesseract."""

import csv
import io
import os
import subprocess
from collections import defaultdict
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from PIL import Image

from ...extracted import printable
from .sheet import Box, Run, upright

# Its modes of page segmentation.
WHOLE_PAGE, ONE_BLOCK = 3, 6
LEAST_CONFIDENCE, FAIR_CONFIDENCE = 50, 75
_LACKS_LANGUAGE = b"Failed loading language"


class OcrError(Exception):
    """Its message tells the user the cause and the remedy."""


class Found(NamedTuple):
    text: str
    # In points.
    box: Box
    # Out of 100.
    confidence: float


def read_images(images: list[Image.Image], scale: float, languages: str, mode: int) -> list[list[list[Found]]]:
    """For each image, the words of each line."""
    file = io.BytesIO()
    images[0].save(file, "TIFF", save_all=True, append_images=images[1:])
    table = _run(file.getvalue(), languages, ["--dpi", str(round(scale * 72)), "--psm", str(mode)])
    found: list[dict[tuple[str, str, str], list[Found]]] = [defaultdict(list) for _ in images]
    for word in csv.DictReader(table.split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE):
        # A rule of a table, or an underline, is read as one of these.
        if text := printable(word["text"] or "").strip(" _|\u200e\u200f"):
            left, top, width, height = (int(word[side]) / scale for side in ("left", "top", "width", "height"))
            line = found[int(word["page_num"]) - 1][word["block_num"], word["par_num"], word["line_num"]]
            line.append(Found(text, Box(left, top, left + width, top + height), float(word["conf"])))
    return [list(lines.values()) for lines in found]


def levelled(found: list[list[Found]], turns: int) -> list[list[Run]]:
    """Its boxes hug the letters, so a word's height and middle depend on which letters it has."""
    lines = [sorted((upright(word.text, word.box, turns) for word in line), key=attrgetter("left")) for line in found]
    size = 1.5 * median([word.size for line in lines for word in line] or [0])
    middles = [median(word.y for word in line) for line in lines]
    return [[word._replace(y=y, size=size) for word in line] for line, y in zip(lines, middles, strict=True)]


def _run(images: bytes, languages: str, options: list[str]) -> str:
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", languages, *options, "-c", "tessedit_create_tsv=1"],
            input=images,
            capture_output=True,
            # Its own threads make it slower, when pages are read side by side.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except FileNotFoundError:
        raise OcrError(
            "Scanned pages need OCR, and Tesseract is not installed where the ingest service runs. "
            "Install it (apt install tesseract-ocr, or brew install tesseract), and ingest the file with --reread."
        ) from None
    # With one of several languages it would go on, and misread the others.
    if _LACKS_LANGUAGE in done.stderr:
        raise OcrError(f"Tesseract lacks the OCR data for {languages} (CITEBUS_INGEST__OCR_LANGUAGES). Install it.")
    if done.returncode:
        raise OcrError(f"Tesseract failed at OCR, with status {done.returncode}.")
    return done.stdout.decode(errors="replace")
