"""The straight lines in a scan. Tesseract misreads the words near them, and passes over those on shading."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .ruled import enclosed_cells
from .sheet import Box

# In points. A rule that stands is as short as one row is high.
SHORTEST_LEVEL, SHORTEST_STANDING = 24, 10
# How much of each side of a cell its rules may take.
RULE_MARGIN = 1.6
SMALLEST_CELL = 6
# A line through a word has letters this far above and below it, and an underline has none below.
STROKE_REACH = 1.5
TALLEST_LETTER, WIDEST_LETTER = 12, 7
# Shares of ink in a row of pixels: at least the first in the body of letters, and less than the second between lines.
LETTERS, GAP = 0.12, 0.003
# Steps of grey, out of 255.
EDGE_CONTRAST, INK_CONTRAST, DARK = 30, 70, 160
# In degrees.
SKEWS = [tenths / 10 for tenths in sorted(range(-30, 31, 2), key=abs)]
SKEW_PIXELS = 700


def straightened(image: Image.Image) -> Image.Image:
    """Turned by the small angle at which its lines of text are sharpest."""
    small = image.reduce(max(max(image.size) // SKEW_PIXELS, 1))
    paper = int(np.median(np.asarray(small)))

    def sharpness(angle: float) -> float:
        grey = np.asarray(small.rotate(angle, Image.Resampling.BILINEAR, fillcolor=paper), np.float32)
        return max(float(np.square(np.diff(grey.sum(axis))).sum()) for axis in (0, 1))

    angle = max(SKEWS, key=sharpness)
    return image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=paper) if angle else image


def _rules_in(image: Image.Image, scale: float) -> list[Box]:
    grey = np.asarray(image, np.int16)
    standing = [Box(top, left, bottom, right) for left, top, right, bottom in _edges(grey.T, scale, SHORTEST_STANDING)]
    return _edges(grey, scale, SHORTEST_LEVEL) + standing


def struck_text(image: Image.Image, scale: float, turns: int) -> list[Box]:
    """The stretches of text that have a long line through them. Tesseract would read it as live, or garble it."""
    dark = np.asarray(image) < DARK
    if turns % 2:
        return [Box(top, left, bottom, right) for left, top, right, bottom in _struck(dark.T, scale)]
    return list(_struck(dark, scale))


def erased(image: Image.Image, scale: float, boxes: list[Box]) -> Image.Image:
    copy = image.copy()
    for box in boxes:
        copy.paste(255, _pixels(box, scale, 0))
    return copy


def _struck(dark: NDArray[np.bool_], scale: float) -> Iterator[Box]:
    reach, height = round(STROKE_REACH * scale), round(TALLEST_LETTER * scale)
    for row, start, end in _long_runs(dark, SHORTEST_LEVEL * scale):
        if not height <= row < len(dark) - height:
            continue
        ink = dark[row - height : row + height + 1, start:end].mean(axis=1)
        above, below = ink[height::-1], ink[height:]
        # Letters cross it, so there is some ink at every distance on both sides, and then the gap between two lines.
        is_crossed = all(side[: reach + 1].min() > LETTERS and side[reach] < 2 / 3 for side in (above, below))
        # The marks on a line of a chart are fewer than the stems of letters.
        stems = np.count_nonzero(np.diff(dark[row - reach, start:end])) / 2
        if is_crossed and stems > (end - start) / scale / WIDEST_LETTER and above.min() < GAP and below.min() < GAP:
            top, bottom = row - int(np.argmax(above < GAP)), row + int(np.argmax(below < GAP))
            yield Box(start / scale, top / scale, end / scale, (bottom + 1) / scale)


def cells_in(image: Image.Image, scale: float) -> list[list[Box]]:
    """The cells of each table or box, in points."""
    tables = []
    for cells in enclosed_cells(_rules_in(image, scale)):
        # The two sides of a thick rule enclose something too.
        if large := [cell for cell in cells if min(cell.width, cell.height) > SMALLEST_CELL]:
            tables.append(large)
    return tables


def inside(image: Image.Image, scale: float, cell: Box) -> Image.Image | None:
    """What is in the cell, in black on white. None if it is empty."""
    grey = np.asarray(image.crop(_pixels(cell, scale, -RULE_MARGIN)), np.float32)
    # A few specks are no text.
    few = min(scale**2 / grey.size, 0.01)
    darkest, ground, lightest = np.quantile(grey, [few, 0.5, 1 - few])
    if max(ground - darkest, lightest - ground) < INK_CONTRAST:
        return None
    ink = lightest if lightest - ground > ground - darkest else darkest
    return Image.fromarray((255 * np.clip((grey - ink) / (ground - ink), 0, 1)).astype(np.uint8))


def without_rules(image: Image.Image, scale: float, tables: list[list[Box]]) -> Image.Image:
    """With the rules and the shading of those cells taken out."""
    clean = image.copy()
    for cells in sorted(tables, key=lambda cells: -sum(cell.width * cell.height for cell in cells)):
        for cell in cells:
            clean.paste(255, _pixels(cell, scale, RULE_MARGIN))
        for cell in cells:
            if content := inside(image, scale, cell):
                clean.paste(content, _pixels(cell, scale, -RULE_MARGIN)[:2])
    return clean


def _pixels(box: Box, scale: float, margin: float) -> tuple[int, int, int, int]:
    left, top, right, bottom = box.left - margin, box.top - margin, box.right + margin, box.bottom + margin
    return round(left * scale), round(top * scale), round(right * scale), round(bottom * scale)


def _edges(grey: NDArray[np.int16], scale: float, shortest: float) -> list[Box]:
    """Long level steps in brightness: both sides of a rule, and the side of a shaded cell."""
    reach = max(round(scale / 2), 1)
    steps = np.abs(grey[2 * reach :] - grey[: -2 * reach]) > EDGE_CONTRAST
    runs = _long_runs(steps, shortest * scale)
    return [Box(start / scale, (row + reach) / scale, end / scale, (row + reach) / scale) for row, start, end in runs]


def _long_runs(marked: NDArray[np.bool_], shortest: float) -> list[list[int]]:
    """The row, the start and the end of each."""
    rows, columns = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[::2], columns[::2], columns[1::2]])
    long: list[list[int]] = runs[runs[:, 2] - runs[:, 1] > shortest].tolist()
    return long
