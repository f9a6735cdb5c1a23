"""The register of contracts: each one's next renewal and notice deadline, as of a day."""

from collections.abc import Iterable
from datetime import date
from functools import cmp_to_key
from typing import NamedTuple

from citebus.contracts.quantities import BUSINESS_DAY, Duration, quantity
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Fact, Scan, Terms
from citebus.v1.scan_pb2 import Contract, RegisterQuery

COLUMNS = (
    *("parties", "effective_date", "expiry", "renewal_term", "notice_period"),
    *("next_renewal", "notice_deadline", "governing_law"),
)
DATES = "effective_date", "expiry", "next_renewal", "notice_deadline"
# Values that say for sure that there is no such date, unlike an empty one.
PERPETUAL, NONE = "perpetual", "none"
LAST_YEAR = 2200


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


def rows(scans: Iterable[Scan], query: RegisterQuery) -> list[Contract]:
    """With a range of dates, a contract that renews again and again is shown with its renewal in that range."""
    start, end = _day(getattr(query, "from")), _day(query.to)
    today = _day(query.today) or date.today()
    if query.date not in ("", *DATES) or ((start or end) and not query.date):
        raise InvalidInputError(f"The date to filter by must be one of: {', '.join(DATES)}.")
    if _sort_column(query) not in ("document", *COLUMNS):
        raise InvalidInputError(f"The register can be sorted by: document, {', '.join(COLUMNS)}.")
    if start and end and start > end:
        raise InvalidInputError(f"The range ends on {end}, before it starts on {start}.")
    found = []
    for scan in scans:
        since = start if start and query.date in ("next_renewal", "notice_deadline") else today
        row = _row(scan, since, by_deadline=query.date == "notice_deadline")
        value = cell(row, query.date).value if start or end else None
        row.undetermined = value == ""
        if not value or str(start or date.min) <= value <= str(end or date.max):
            found.append(row)

    def compare(first: tuple[Key, Contract], second: tuple[Key, Contract]) -> int:
        return _compare(first[0], second[0], query.descending)

    keyed = [(key_of(row, query), row) for row in found]
    return [row for _, row in sorted(keyed, key=cmp_to_key(compare))]


def after(last: Key, found: Iterable[Contract], query: RegisterQuery) -> list[Contract]:
    return [row for row in found if _compare(key_of(row, query), last, query.descending) > 0]


def key_of(row: Contract, query: RegisterQuery) -> Key:
    column = _sort_column(query)
    value = row.document if column == "document" else cell(row, column).value
    length = quantity(value) if column in ("renewal_term", "notice_period") else None
    return Key(
        group=(row.undetermined, not value),
        value=(length.size if length else 0, value.casefold()),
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


def _row(scan: Scan, since: date, by_deadline: bool) -> Contract:
    row = Contract(document=scan.document, connection=scan.connection, scan_id=scan.id, terms=scan.terms)
    if scan.outdated:
        for column in COLUMNS:
            cell(row, column).note = "The document has been replaced since it was scanned."
        return row
    notice = _length(scan.terms.notice_period)
    renewal, note = _next_renewal(scan.terms, since, notice if by_deadline else None)
    row.next_renewal.CopyFrom(scan.terms.renewal_term if scan.terms.renewal_term.quote else scan.terms.expiry)
    row.next_renewal.value, row.next_renewal.note = str(renewal), note
    if not isinstance(renewal, date):
        row.notice_deadline.value, row.notice_deadline.note = renewal, note
    elif notice:
        row.notice_deadline.CopyFrom(scan.terms.notice_period)
        row.notice_deadline.value = str(notice.after(renewal, -1))
        row.notice_deadline.note = f"{notice} before {renewal}."
        if notice.unit == BUSINESS_DAY:
            row.notice_deadline.note += " Holidays are not counted."
    else:
        row.notice_deadline.note = "The notice period is not known."
    return row


def _length(fact: Fact) -> Duration | None:
    return length if isinstance(length := quantity(fact.value), Duration) else None


def _next_renewal(terms: Terms, since: date, notice: Duration | None) -> tuple[date | str, str]:
    """The first on or after that day; with `notice`, the first whose deadline is. Also gives how it came about."""
    if terms.expiry.value == PERPETUAL:
        return NONE, "It runs until a party ends it."
    if not terms.expiry.value:
        return "", "The end of the first term is not known."
    if not terms.renewal_term.quote:
        return ("", terms.renewal_term.note) if not terms.renewal_term.value else (NONE, terms.renewal_term.note)
    if terms.renewal_term.value == NONE:
        return NONE, "It says that it does not renew."
    expiry, term = date.fromisoformat(terms.expiry.value), _length(terms.renewal_term)
    earliest = notice.after(since) if notice else since
    while notice and notice.after(earliest, -1) < since:
        earliest = Duration(1, "day").after(earliest)
    if expiry >= earliest:
        if terms.renews_automatically:
            return expiry, "The end of the first term."
        return expiry, "The end of the first term. It renews only if agreed or asked for."
    if terms.renewal_term.value == PERPETUAL:
        return NONE, "Since its first term, it runs until a party ends it."
    if not terms.renews_automatically:
        return "", f"The first term ended on {expiry}. The contract cannot show whether it was renewed."
    if not term:
        return "", "The length of a renewal is not known."
    if not terms.renews_repeatedly:
        return NONE, f"Its one renewal ends on {term.after(expiry)}."
    # An estimate that is sure to be too low saves counting a century of short terms one by one.
    count = max(int((earliest - expiry).days / term.size * 0.96), 1)
    while term.after(expiry, count) < earliest:
        count += 1
    return term.after(expiry, count), f"The end of renewal {count}, if no party has ended the contract."
