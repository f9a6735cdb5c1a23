"""The register of contracts: each one's next renewal and notice deadline, as of a day."""

from collections.abc import Iterable
from datetime import date
from functools import cmp_to_key
from typing import NamedTuple

from citebus.contracts.linking import amends_known_contract, described, is_out_of_force
from citebus.contracts.quantities import durations
from citebus.contracts.renewals import NONE, next_dates
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Fact, Scan
from citebus.v1.links_pb2 import RELATION_AMENDS, RELATION_DRAFT_OF, RELATION_REPLACED_BY, Link
from citebus.v1.scan_pb2 import Contract, RegisterQuery

COLUMNS = (
    *("parties", "effective_date", "expiry", "renewal_term", "notice_period"),
    *("next_renewal", "notice_deadline", "governing_law"),
)
DATES = "effective_date", "expiry", "next_renewal", "notice_deadline"
LAST_YEAR = 2200
_STANDINGS = {RELATION_AMENDS: "amendment", RELATION_DRAFT_OF: "unsigned draft", RELATION_REPLACED_BY: "superseded"}


class Key(NamedTuple):
    """Where a row stands in the register."""

    # Rows whose filtered date is not determined come last. Before them come those with no value to sort by.
    group: tuple[bool, bool]
    # The value that is sorted by: its length if it is a period, and its text.
    value: tuple[float, str]
    # The connection and the document, which settle a tie.
    name: tuple[str, str]


def cell(row: Contract, column: str) -> Fact:
    return getattr(row if column in ("next_renewal", "notice_deadline") else row.terms, column)  # type: ignore[no-any-return]


def rows(scans: Iterable[Scan], query: RegisterQuery, links: Iterable[Link] = ()) -> list[Contract]:
    """With a range of dates, a contract that renews again and again is shown with its renewal in that range."""
    start, end = _day(getattr(query, "from")), _day(query.to)
    today = today_of(query)
    if query.date not in ("", *DATES) or ((start or end) and not query.date):
        raise InvalidInputError(f"The date to filter by must be one of: {', '.join(DATES)}.")
    if _sort_column(query) not in ("document", *COLUMNS):
        raise InvalidInputError(f"The register can be sorted by: document, {', '.join(COLUMNS)}.")
    if start and end and start > end:
        raise InvalidInputError(f"The range ends on {end}, before it starts on {start}.")
    found = []
    dependent = {each.document.id: each for each in links if is_out_of_force(each) or amends_known_contract(each)}
    for scan in scans:
        since = start if start and query.date in ("next_renewal", "notice_deadline") else today
        row = _row(scan, since, today, by_deadline=query.date == "notice_deadline")
        if link := dependent.get(scan.document_id):
            _mark_as_linked(row, link)
        value = cell(row, query.date).value if start or end else None
        row.undetermined = value == ""
        if not value or str(start or date.min) <= value <= str(end or date.max):
            found.append(row)

    def compare(first: tuple[Key, Contract], second: tuple[Key, Contract]) -> int:
        return _compare(first[0], second[0], query.descending)

    keyed = [(key_of(row, query), row) for row in found]
    return [row for _, row in sorted(keyed, key=cmp_to_key(compare))]


def today_of(query: RegisterQuery) -> date:
    return _day(query.today) or date.today()


def after(last: Key, found: Iterable[Contract], query: RegisterQuery) -> list[Contract]:
    return [row for row in found if _compare(key_of(row, query), last, query.descending) > 0]


def key_of(row: Contract, query: RegisterQuery) -> Key:
    column = _sort_column(query)
    value = row.document if column == "document" else cell(row, column).value
    length = next(durations(value), None) if column in ("renewal_term", "notice_period") else None
    return Key(
        group=(row.undetermined, not value),
        value=(length.value.size if length else 0, value.casefold()),
        name=(row.connection, row.document),
    )


def _sort_column(query: RegisterQuery) -> str:
    return query.sort or query.date or "document"


def _compare(first: Key, second: Key, descending: bool) -> int:
    """Below 0 if the first comes first. Only the values can descend."""
    if descending:
        first, second = first._replace(value=second.value), second._replace(value=first.value)
    if first == second:
        return 0
    return -1 if first < second else 1


def _day(text: str) -> date | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        raise InvalidInputError(f"{text!r} is no date. Write it as YYYY-MM-DD.") from None
    if day and not 1900 <= day.year <= LAST_YEAR:
        raise InvalidInputError(f"A date must lie in the years 1900 to {LAST_YEAR}.")
    return day


def _row(scan: Scan, since: date, today: date, by_deadline: bool) -> Contract:
    row = Contract(document=scan.document, connection=scan.connection, scan_id=scan.id, terms=scan.terms)
    if scan.outdated:
        for column in COLUMNS:
            cell(row, column).note = "The document has been replaced since it was scanned."
        return row
    if not row.terms.renewal_term.quote:
        # A stored "none" that rests on no words means only that no clause was found.
        row.terms.renewal_term.value = ""
    renewal, deadline = next_dates(row.terms, since, by_deadline=by_deadline)
    deadline.passed = is_date(deadline) and deadline.value < str(today)
    row.next_renewal.CopyFrom(renewal)
    row.notice_deadline.CopyFrom(deadline)
    return row


def _mark_as_linked(row: Contract, link: Link) -> None:
    row.link.CopyFrom(link)
    for fact in row.next_renewal, row.notice_deadline:
        fact.CopyFrom(Fact(value=NONE, note=described(link)))


def standing(row: Contract) -> str:
    """In a word. It is empty for a contract that is in force by itself."""
    return _STANDINGS.get(row.link.relation, "")


def is_date(fact: Fact) -> bool:
    """Of a column that holds dates, whose other values are words."""
    return fact.value[:1].isdigit()


def marks(fact: Fact) -> list[str]:
    """What to know before relying on the value."""
    found = []
    if fact.passed:
        found.append("passed")
    if fact.ambiguous:
        found.append("day and month unsure")
    return found


def explanation(fact: Fact) -> str:
    return " ".join([*(f"{mark.capitalize()}." for mark in marks(fact)), fact.note]).strip()
