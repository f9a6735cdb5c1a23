"""What a page has besides text: its pictures, and the straight lines that rule a table or strike out a word."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from .annotations import annotations, box_of
from .sheet import Box

THICKEST_RULE = 3.5
# A path with more segments is a map or a chart.
MOST_SEGMENTS = 5000
DEEPEST_FORM = 15
WHITE = 250
# A line that someone drew by hand through the text wavers by this much.
THICKEST_PEN_LINE = 10

Point = tuple[float, float]


@dataclass
class Drawings:
    rules: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    # The text that annotations strike out.
    struck: list[Box] = field(default_factory=list)


def drawings_of(page: pdfium.PdfPage) -> Drawings:
    drawings = Drawings()
    objects = [raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page))]
    _collect(objects, pdfium.PdfMatrix(), drawings, 0)
    for annotation in annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            drawings.struck += _marked_text(annotation) or [box_of(annotation)]
        elif kind in (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK):
            drawings.rules += _pen_lines(annotation)
    return drawings


def _collect(objects: list[object], to_page: pdfium.PdfMatrix, drawings: Drawings, depth: int) -> None:
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(each, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(to_page)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            drawings.rules += _rules(each, matrix)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawings.pictures.append(_around([matrix.on_point(x, y) for x in (0, 1) for y in (0, 1)]))
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < DEEPEST_FORM:
            inner = [raw.FPDFFormObj_GetObject(each, at) for at in range(raw.FPDFFormObj_CountObjects(each))]
            _collect(inner, matrix, drawings, depth + 1)


def _rules(path: object, matrix: pdfium.PdfMatrix) -> list[Box]:
    """Programs draw a rule as a stroke, or as a thin rectangle that they fill."""
    fill, stroke = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    if stroke.value:
        boxes = [_around([*ends]) for points in _outlines(path, matrix) for ends in pairwise(points)]
    elif fill.value and not _is_filled_white(path):
        boxes = [_around(points) for points in _outlines(path, matrix)]
    else:
        return []
    return [box for box in boxes if min(box.width, box.height) < min(THICKEST_RULE, max(box.width, box.height) / 2)]


def _is_filled_white(path: object) -> bool:
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    known = raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return bool(known) and (min(red.value, green.value, blue.value) > WHITE or not alpha.value)


def _outlines(path: object, matrix: pdfium.PdfMatrix) -> Iterator[list[Point]]:
    """The corners of each stretch of straight segments."""
    count = raw.FPDFPath_CountSegments(path)
    points: list[Point] = []
    x, y = c_float(), c_float()
    for at in range(count if count <= MOST_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if len(points) > 1:
        yield points


def _marked_text(annotation: object) -> list[Box]:
    boxes = []
    quad = raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad):
            boxes.append(_around([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]))
    return boxes


def _pen_lines(annotation: object) -> list[Box]:
    """Those of a line or a drawing by hand that are roughly level."""
    ends = raw.FS_POINTF(), raw.FS_POINTF()
    strokes = [list(ends)] if raw.FPDFAnnot_GetLine(annotation, *ends) else []
    for at in range(raw.FPDFAnnot_GetInkListCount(annotation)):
        points = (raw.FS_POINTF * raw.FPDFAnnot_GetInkListPath(annotation, at, None, 0))()
        raw.FPDFAnnot_GetInkListPath(annotation, at, points, len(points))
        strokes.append(list(points))
    boxes = [_around([(point.x, point.y) for point in stroke]) for stroke in strokes if stroke]
    return [box for box in boxes if box.height < min(THICKEST_PEN_LINE, box.width / 3)]


def _around(points: list[Point]) -> Box:
    """A PDF's own y grows upwards."""
    xs, ys = [x for x, _ in points], [-y for _, y in points]
    return Box(min(xs), min(ys), max(xs), max(ys))
