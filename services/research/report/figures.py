"""Where things go in the theme map and the timeline. The template draws them."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from citebus.v1.papers_pb2 import Report

WIDTH, MAP_HEIGHT, MARGIN = 720, 300, 24
RADIUS = 11
TIMELINE_HEIGHT = 110
MOST_BARS = 36
MOST_SEPARATED = 100


@dataclass
class Dot:
    paper: int
    x: float
    y: float


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    x: float
    width: float
    height: float
    has_tick: bool


def theme_map(report: Report) -> list[Dot]:
    spans = WIDTH - 2 * MARGIN, MAP_HEIGHT - 2 * MARGIN
    # The small offset parts the papers that lie on one point.
    dots = [
        Dot(p.paper, MARGIN + p.x * spans[0] + p.paper / 100, MARGIN + p.y * spans[1] + p.paper % 3 / 10)
        for p in report.points
    ]
    for _ in range(30 * (len(dots) <= MOST_SEPARATED)):
        for a, b in combinations(dots, 2):
            _push_apart(a, b)
    return dots


def _push_apart(a: Dot, b: Dot) -> None:
    distance = math.hypot(a.x - b.x, a.y - b.y) or 1
    if (overlap := 2 * RADIUS + 2 - distance) > 0:
        dx, dy = (a.x - b.x) / distance * overlap / 2, (a.y - b.y) / distance * overlap / 2
        for dot, sign in (a, 1), (b, -1):
            dot.x = min(max(dot.x + sign * dx, RADIUS + 2), WIDTH - RADIUS - 2)
            dot.y = min(max(dot.y + sign * dy, RADIUS + 2), MAP_HEIGHT - RADIUS - 2)


def timeline(report: Report) -> list[Bar]:
    """A bar for each year, or for each few years of a long span."""
    if not (years := [paper.year for paper in report.papers if paper.year]):
        return []
    step = next(step for step in (1, 2, 5, 10, 25) if (max(years) - min(years)) // step < MOST_BARS)
    counts = Counter(year // step * step for year in years)
    starts = range(min(counts), max(counts) + 1, step)
    width = min(WIDTH / len(starts), 72)
    left, every = (WIDTH - width * len(starts)) / 2, math.ceil(len(starts) / 14)
    return [
        Bar(
            label=f"{start}–{(start + step - 1) % 100:02}" if step > 1 else str(start),
            count=counts[start],
            x=left + place * width,
            width=width,
            height=counts[start] / max(counts.values()) * TIMELINE_HEIGHT,
            has_tick=place % every == 0,
        )
        for place, start in enumerate(starts)
    ]
