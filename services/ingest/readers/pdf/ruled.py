"""Tables whose cells have lines around them. The library tablers finds the cells that a page's rules enclose."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import mean, mode

import tablers

from ..tables import Cell, Row
from .bidi import is_right_to_left
from .cells import Places, cell_with, is_figure, rows_of
from .sheet import CELL_GAP, NARROWEST_GUTTER, Box, Lines, Run, Table, cells_of, has_cells, levels_of, upright

# With more rules than this, the page is a drawing.
MOST_RULES = 20_000


def enclosed_cells(rules: list[Box]) -> list[list[Box]]:
    """The cells of each table or box."""
    level = [_edge(rule) for rule in rules if rule.width > rule.height]
    standing = [_edge(rule) for rule in rules if rule.width <= rule.height]
    if len(level) < 2 or not standing or len(rules) > MOST_RULES:
        return []
    tables = tablers.find_tables(
        extract_text=False,
        horizontal_strategy="explicit",
        vertical_strategy="explicit",
        explicit_h_edges=level,
        explicit_v_edges=standing,
        include_single_cell=True,
    )
    return [[Box(*cell.bbox) for cell in table.cells] for table in tables]


def take_ruled_tables(rules: list[Box], printed: Lines, typed: list[list[Run]], turns: int) -> list[Table]:
    """Takes their words out of the lines. The typed lines and the tables' boxes are upright with those turns."""
    tables = []
    sources = [*printed.items(), (turns, typed)]
    # The smallest go first, since a frame around the page may hold the others.
    for cells in sorted(enclosed_cells(rules), key=lambda cells: _around(cells).width * _around(cells).height):
        box = _around(cells)
        if len(cells) < 2 or _is_only_a_head(cells, printed.get(turns, []), turns):
            continue
        inside = [(way, word) for way, lines in sources for line in lines for word in _held(box.turned(way), line)]
        if table := table_in(cells, inside):
            table.box = box.turned(turns)
            tables.append(table)
            for way, lines in sources:
                taken = {word for word_way, word in inside if word_way == way}
                lines[:] = [rest for line in lines if (rest := [word for word in line if word not in taken])]
    return tables


def table_in(cells: list[Box], words: list[tuple[int, Run]]) -> Table | None:
    """Each word comes with its direction. None if the rules do not show the columns."""
    if not words:
        return None
    turns = mode(way for way, _ in words)
    whole = {cell.turned(turns): _content(cell, words, turns) for cell in cells}
    gapped = [_has_gaps(content) for content in whole.values() if content]
    columns = list(pairwise(sorted({side for cell in whole for side in (cell.left, cell.right)})))
    contents: dict[Box, list[Run]] = {}
    for cell, content in whole.items():
        is_unruled = (cell.left, cell.right) == (columns[0][0], columns[-1][1]) and _has_gaps(content)
        for strip in _strips(cell, content) if is_unruled else [cell]:
            contents |= _divided(strip, _held(strip, content), columns)
    ys = sorted({side for cell in contents for side in (cell.top, cell.bottom)})
    rows = list(_rows(contents, columns, ys))
    if not any(len({cell for cell in row if cell.words}) > 1 for row in rows) or mean(gapped) > 1 / 3:
        return None
    if is_right_to_left([word.text for _, word in words]):
        rows, columns = [row[::-1] for row in rows], columns[::-1]
    is_doubtful = any(_overflows(word, cell) for cell, content in contents.items() for word in content)
    return Table(rows, columns, _around(list(contents)), is_doubtful)


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _edge(rule: Box) -> tablers.Edge:
    x, y = (rule.left + rule.right) / 2, (rule.top + rule.bottom) / 2
    if rule.width > rule.height:
        return tablers.Edge("h", rule.left, y, rule.right, y)
    return tablers.Edge("v", x, rule.top, x, rule.bottom)


def _held(box: Box, words: list[Run]) -> list[Run]:
    return [word for word in words if box.holds(word)]


def _is_only_a_head(cells: list[Box], lines: list[list[Run]], turns: int) -> bool:
    """Some tables have rules only around the names of their columns."""
    box = _around(cells).turned(turns)
    if len({cell.turned(turns).top for cell in cells}) > 1:
        return False
    heads = [word for line in lines for word in _held(box, line)]
    below = box._replace(top=box.bottom, bottom=box.bottom + box.height)
    rows = levels_of([word for line in lines for word in _held(below, line)])
    return len(levels_of(heads)) < 3 and any(has_cells(cells_of(row)) for row in rows)


def _content(cell: Box, words: list[tuple[int, Run]], turns: int) -> list[Run]:
    """The name of a narrow column may stand on its side. It becomes one word that fills the cell."""
    boxes = [cell.turned(way) for way in range(4)]
    inside = [(way, word) for way, word in words if boxes[way].holds(word)]
    content = [word for way, word in inside if way == turns]
    for other in {way for way, _ in inside} - {turns}:
        content.append(upright(cell_with([word for way, word in inside if way == other]).words, cell, turns))
    return content


def _has_gaps(words: list[Run]) -> bool:
    return any(has_cells(cells_of(level)) for level in levels_of(words))


def _strips(cell: Box, words: list[Run]) -> list[Box]:
    """One for each of its lines."""
    between = [(upper[0].y + lower[0].y) / 2 for upper, lower in pairwise(levels_of(words))]
    return [cell._replace(top=top, bottom=bottom) for top, bottom in pairwise([cell.top, *between, cell.bottom])]


def _divided(cell: Box, words: list[Run], columns: list[tuple[float, float]]) -> dict[Box, list[Run]]:
    """A row with no rules inside it is no merged cell, if its words stand apart in their columns."""
    parts = [cell._replace(left=left, right=right) for left, right in columns if cell.left <= left < cell.right]
    divided = {part: _held(part, words) for part in parts}
    filled = [inner for inner in divided.values() if inner]
    gaps = [min(word.left for word in after) - max(word.right for word in inner) for inner, after in pairwise(filled)]
    if gaps and min(gaps) > words[0].size * (NARROWEST_GUTTER if len(gaps) > 1 else CELL_GAP):
        return divided
    return {cell: words}


def _rows(contents: dict[Box, list[Run]], columns: list[tuple[float, float]], ys: list[float]) -> Iterator[Row]:
    cells = {box: cell_with(words) for box, words in contents.items()}
    for top, bottom in pairwise(ys):
        level = [box for box in contents if box.top <= top < box.bottom]
        boxes = [next((box for box in level if box.left <= left < box.right), None) for left, _ in columns]
        # Only a cell that is merged with no other can hold the values of several rows.
        own = [
            box if box and boxes.count(box) == 1 and (box.top, box.bottom) == (top, bottom) else None for box in boxes
        ]
        words = [word for box in own if box for word in contents[box]]
        lines = [[_held(box, line) if box else [] for box in own] for line in levels_of(words)]
        row = [cells[box] if box else Cell() for box in boxes]
        if not _are_several_rows(lines):
            yield row
            continue
        for places in rows_of(lines):
            yield [cell_with(place) if box else cell for cell, box, place in zip(row, own, places, strict=True)]


def _are_several_rows(lines: list[Places]) -> bool:
    """A statement often has rules between its columns, and none between its rows."""
    shared = [line for line in lines if sum(map(bool, line)) > 1]
    if len(shared) < 2:
        return False
    if any(sum(is_figure(line[at]) for line in shared) > 1 for at in range(len(lines[0]))):
        return True
    starts_anew = not any(place[0].text[0].islower() for line in lines for place in line if place)
    return starts_anew and len(lines) > 3 and len({tuple(map(bool, line)) for line in lines}) == 1


def _overflows(word: Run, cell: Box) -> bool:
    return max(cell.left - word.left, word.right - cell.right) > min(word.size, cell.width / 2)
