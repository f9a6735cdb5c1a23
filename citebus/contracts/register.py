"""The register of contracts: each one's next renewal and notice deadline, as of a day."""

from dataclasses import dataclass
from datetime import date

from citebus.contracts.corrections import FIRST_YEAR, LAST_YEAR
from citebus.contracts.linking import described
from citebus.contracts.renewals import NONE, after_notice, next_dates
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Fact
from citebus.v1.links_pb2 import RELATION_AMENDS, RELATION_DRAFT_OF, RELATION_REPLACED_BY
from citebus.v1.scan_pb2 import Contract, Notice, RegisterQuery

COLUMNS = (
    *("parties", "effective_date", "expiry", "renewal_term", "notice_period"),
    *("next_renewal", "notice_deadline", "governing_law"),
)
DATES = "effective_date", "expiry", "next_renewal", "notice_deadline"
# These depend on the day from which they are counted.
COUNTED = "next_renewal", "notice_deadline"
_STANDINGS = {RELATION_AMENDS: "amendment", RELATION_DRAFT_OF: "unsigned draft", RELATION_REPLACED_BY: "superseded"}


@dataclass(frozen=True)
class Selection:
    """A query that has been checked."""

    # The column that must lie from `first` to `last`. It is empty when all rows are wanted.
    filtered: str
    first: date
    last: date
    sort: str
    descending: bool
    today: date
    # The next renewal is the first on or after this day. With `by_deadline`, it is the first whose deadline is.
    since: date
    by_deadline: bool

    @classmethod
    def of(cls, query: RegisterQuery) -> "Selection":
        """With a range of dates, a contract that renews again and again is shown with its renewal in that range."""
        first, last = _day(getattr(query, "from")), _day(query.to)
        today, sort = _day(query.today) or date.today(), query.sort or query.date or "document"
        if query.date not in ("", *DATES) or ((first or last) and not query.date):
            raise InvalidInputError(f"The date to filter by must be one of: {', '.join(DATES)}.")
        if sort not in ("document", *COLUMNS):
            raise InvalidInputError(f"The register can be sorted by: document, {', '.join(COLUMNS)}.")
        if first and last and first > last:
            raise InvalidInputError(f"The range ends on {last}, before it starts on {first}.")
        return cls(
            filtered=query.date if first or last else "",
            first=first or date.min,
            last=last or date.max,
            sort=sort,
            descending=query.descending,
            today=today,
            since=first if first and query.date in COUNTED else today,
            by_deadline=query.date == "notice_deadline",
        )

    def admits(self, row: Contract) -> bool:
        """A row whose date is not determined may belong in the range."""
        value = cell(row, self.filtered).value if self.filtered else ""
        return not value or str(self.first) <= value <= str(self.last)


def _day(text: str) -> date | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        raise InvalidInputError(f"{text!r} is no date. Write it as YYYY-MM-DD.") from None
    if day and not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise InvalidInputError(f"A date must lie in the years {FIRST_YEAR} to {LAST_YEAR}.")
    return day


def cell(row: Contract, column: str) -> Fact:
    return getattr(row if column in COUNTED else row.terms, column)  # type: ignore[no-any-return]


def dated(undated: Contract, selection: Selection) -> Contract:
    """A copy of a row, with its next renewal and notice deadline."""
    row = Contract()
    row.CopyFrom(undated)
    renewal, deadline = _dates(row, selection.since, selection.by_deadline)
    deadline.passed = is_date(deadline) and deadline.value < str(selection.today)
    row.next_renewal.CopyFrom(renewal)
    row.notice_deadline.CopyFrom(deadline)
    row.undetermined = bool(selection.filtered) and not cell(row, selection.filtered).value
    return row


def _dates(row: Contract, since: date, by_deadline: bool) -> tuple[Fact, Fact]:
    if row.link.relation in _STANDINGS:
        return Fact(value=NONE, note=described(row.link)), Fact(value=NONE, note=described(row.link))
    if row.next_renewal.note:
        # Its scan is outdated, and the note says so.
        return row.next_renewal, row.notice_deadline
    if row.HasField("notice"):
        return after_notice(row.terms, date.fromisoformat(row.notice.given_on), since, by_deadline=by_deadline)
    return next_dates(row.terms, since, by_deadline=by_deadline)


def standing(row: Contract) -> str:
    """In a word or two. It is empty for a contract that is in force by itself."""
    if row.link.relation in _STANDINGS:
        return _STANDINGS[row.link.relation]
    if row.HasField("notice"):
        return "notice given"
    return "order" if row.HasField("link") else ""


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
    if fact.disputed:
        found.append("check the correction")
    return found


def explanation(fact: Fact) -> str:
    return " ".join([*(f"{mark.capitalize()}." for mark in marks(fact)), fact.note]).strip()


def notice_text(notice: Notice) -> str:
    recorded = f"recorded by {notice.recorded_by} on {notice.recorded_at.ToDatetime().date()}"
    return f"Notice was given on {notice.given_on}, as {recorded}. {notice.note}".strip()
