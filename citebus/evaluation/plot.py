"""A comparison as one page that needs no other file: quality against latency, and the tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from citebus.evaluation.comparison import Summary, stage_names

# The plot's area inside its picture, and the height of a label.
LEFT, RIGHT, TOP, BOTTOM, LINE = 70, 860, 20, 380, 18


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def html_report(title: str, summaries: Sequence[Summary], warnings: Sequence[str]) -> str:
    qualities = [each.ndcg_at_10 for each in summaries]
    x = Axis(_ticks(0, max(each.p95_ms for each in summaries) * 1.05), LEFT, RIGHT)
    y = Axis(_ticks(max(min(qualities) - 0.03, 0), min(max(qualities) + 0.03, 1)), BOTTOM, TOP)
    pages = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    return pages.get_template("plot.html.jinja").render(
        title=title,
        summaries=summaries,
        warnings=warnings,
        stages=stage_names(summaries),
        x=x,
        y=y,
        labels=_label_heights([y.at(quality) for quality in qualities]),
    )


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 7
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    return [round(step * n, 6) for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def _label_heights(heights: Sequence[float]) -> list[float]:
    """In the margin, each as near to its point's height as the others allow."""
    placed, last = dict[int, float](), -math.inf
    for index in sorted(range(len(heights)), key=heights.__getitem__):
        placed[index] = last = max(heights[index], last + LINE)
    overflow = max(last - BOTTOM, 0)
    return [placed[index] - overflow for index in range(len(heights))]
