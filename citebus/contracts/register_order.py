"""The order of the register's rows. The catalog's index holds the same texts, and so has the same order."""

from collections.abc import Iterable
from typing import NamedTuple

from citebus.contracts.quantities import durations
from citebus.contracts.register import Selection, cell
from citebus.v1.scan_pb2 import Contract

# PostgreSQL refuses to index a long value.
LONGEST_TEXT = 200


class Key(NamedTuple):
    """Where a row stands."""

    # Rows whose filtered date is not determined come last. Before them come those with no value to sort by.
    group: tuple[bool, bool]
    value: str
    # It settles a tie.
    place: str


def sort_text(row: Contract, column: str) -> str:
    """A period sorts by its length."""
    value = (row.document if column == "document" else cell(row, column).value).casefold()[:LONGEST_TEXT]
    if value and column in ("renewal_term", "notice_period"):
        length = next(durations(value), None)
        return f"{length.value.size if length else 0:012.2f} {value}"
    return value


def place_of(row: Contract) -> str:
    return f"{row.connection}\t{row.document}"[:LONGEST_TEXT] + f"\t{row.scan_id}"


def key_of(row: Contract, selection: Selection) -> Key:
    value = sort_text(row, selection.sort)
    return Key((row.undetermined, not value), value, place_of(row))


def ordered(rows: Iterable[Contract], selection: Selection, after: Key | None = None) -> list[Contract]:
    """Those that the selection admits, and that come after the key."""
    keyed = [(key_of(row, selection), row) for row in rows if selection.admits(row)]
    keyed.sort(key=lambda each: (each[0].value, each[0].place), reverse=selection.descending)
    keyed.sort(key=lambda each: each[0].group)
    return [row for key, row in keyed if after is None or _follows(key, after, selection.descending)]


def _follows(key: Key, other: Key, descending: bool) -> bool:
    return key < other if descending and key.group == other.group else key > other
