"""Scans as one page that needs no other file: each contract beside its flags, with their clauses highlighted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined

from citebus.contracts import exports
from citebus.v1.flags_pb2 import Flag, Scan


@dataclass(frozen=True)
class Stretch:
    text: str
    # The flags that cover it, the most severe first, and those that start with it.
    flags: list[Flag]
    starting: list[Flag]


def html_report(scanned: Sequence[tuple[Scan, str]]) -> str:
    """Takes each scan with its document's text."""
    pages = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    scans = [scan for scan, _ in scanned]
    contracts = [(scan, _stretches(scan, text)) for scan, text in scanned]
    return pages.get_template("report.html.jinja").render(contracts=contracts, scans=scans, exports=exports)


def _stretches(scan: Scan, text: str) -> Iterator[Stretch]:
    placed = [flag for flag in scan.flags if flag.clause_text]
    for start, end in pairwise(sorted({0, len(text), *(edge for flag in placed for edge in (flag.start, flag.end))})):
        covering = [flag for flag in placed if flag.start <= start < flag.end]
        yield Stretch(text[start:end], covering, [flag for flag in covering if flag.start == start])
