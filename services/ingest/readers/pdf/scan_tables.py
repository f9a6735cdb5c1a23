"""Reads the tables of a scan again, since Tesseract drops a figure that stands alone on a page."""

from collections import defaultdict

from PIL import Image, ImageOps

from .ruled import table_in
from .scan_rules import RULE_MARGIN, inside
from .sheet import Box, Run, Table
from .tesseract import LEAST_CONFIDENCE, ONE_BLOCK, Found, levelled, read_images

# In points. Tesseract needs white around a text, and a space between two copies of a figure.
BORDER = 5
# It judges the size of the type from several characters, so it reads a lone one best among copies of itself.
COPIES = 4
# Ink that is no wider than this many times its height is a character or two.
LONE_WIDTH = 2
# So many rows above and below a table with no rules may be part of it.
ROWS_AROUND = 2


def read_ruled(image: Image.Image, scale: float, cells: list[Box], turns: int, languages: str) -> Table | None:
    """Cell by cell. None if the rules are not those of a table."""
    contents = {}
    for cell in cells:
        if content := inside(image, scale, cell):
            contents[cell.turned(turns)] = content.rotate(90 * turns, expand=True)
    if len(contents) < 2:
        return None
    readings = _read_cells(list(contents.values()), scale, languages)
    found = [
        [word._replace(box=word.box.moved(cell.left + RULE_MARGIN, cell.top + RULE_MARGIN)) for word in line]
        for cell, lines in zip(contents, readings, strict=True)
        for line in lines
    ]
    words = [(0, word) for line in levelled(found, 0) for word in line]
    table = table_in([cell.turned(turns) for cell in cells], words)
    if table:
        table.is_doubtful |= not all(readings) or _least_confidence(found) < LEAST_CONFIDENCE
    return table


def read_across(image: Image.Image, scale: float, turns: int, languages: str) -> list[list[Found]]:
    """The page's lines from side to side, whatever columns it has, placed as they stand when upright."""
    corner = Box(0, 0, image.width / scale, image.height / scale).turned(turns)
    [lines] = read_images([image.rotate(90 * turns, expand=True)], scale, languages, ONE_BLOCK)
    return [[word._replace(box=word.box.moved(corner.left, corner.top)) for word in line] for line in lines]


def with_rows_read_across(
    lines: list[list[Run]], unruled: list[Table], across: list[list[Found]], ruled: list[Table]
) -> list[list[Run]]:
    """The lines, with those in and around the tables that have no rules taken from the reading across."""
    zones = [_zone(table) for table in unruled]

    def zone_of(word: Run) -> Box | None:
        is_taken = any(table.box.holds(word) for table in ruled)
        return None if is_taken else next((zone for zone in zones if zone.holds(word)), None)

    rows: dict[Box, list[list[Run]]] = defaultdict(list)
    for line in levelled(across, 0):
        for zone in filter(None, set(map(zone_of, line))):
            rows[zone].append([word for word in line if zone_of(word) == zone])
    mended = []
    for line in lines:
        for zone in filter(None, map(zone_of, line)):
            mended += rows.pop(zone, [])
        if rest := [word for word in line if not zone_of(word)]:
            mended.append(rest)
    return mended


def _zone(table: Table) -> Box:
    """Its width is doubled, for a column that the first reading missed altogether."""
    box = table.box
    reach = ROWS_AROUND * box.height / len(table.rows)
    return Box(box.left - box.width / 2, box.top - reach, box.right + box.width / 2, box.bottom + reach)


def _read_cells(contents: list[Image.Image], scale: float, languages: str) -> list[list[list[Found]]]:
    """The lines of each, placed from its own corner."""
    border = round(BORDER * scale)
    inks = [ImageOps.invert(content).point(lambda dark: dark > 127).getbbox() or (0, 0, 1, 1) for content in contents]
    lone = [at for at, (left, top, right, bottom) in enumerate(inks) if right - left < LONE_WIDTH * (bottom - top)]
    images = [*contents, *(_copied(contents[at].crop(inks[at]), border) for at in lone)]
    found = read_images([ImageOps.expand(image, border, 255) for image in images], scale, languages, ONE_BLOCK)
    readings = [
        [[word._replace(box=word.box.moved(-BORDER, -BORDER)) for word in line] for line in lines]
        for lines in found[: len(contents)]
    ]
    for at, lines in zip(lone, found[len(contents) :], strict=True):
        copies = "".join(word.text for line in lines for word in line)
        text, confidence = copies[: len(copies) // COPIES], _least_confidence(lines)
        if text and text * COPIES == copies and confidence > _least_confidence(readings[at]):
            readings[at] = [[Found(text, Box(*(side / scale for side in inks[at])), confidence)]]
    return readings


def _copied(ink: Image.Image, space: int) -> Image.Image:
    line = Image.new("L", (COPIES * (ink.width + space), ink.height), 255)
    for copy in range(COPIES):
        line.paste(ink, (copy * (ink.width + space), 0))
    return line


def _least_confidence(lines: list[list[Found]]) -> float:
    return min((word.confidence for line in lines for word in line), default=0)
