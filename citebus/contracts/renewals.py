"""Works out a contract's next renewal, and the last day for notice against it."""

from collections.abc import Iterator
from datetime import date

from citebus.contracts.dates import days_of_year
from citebus.contracts.quantities import BUSINESS_DAY, Duration, quantity
from citebus.v1.flags_pb2 import Fact, Terms

# Values that say for sure that there is no such date, unlike an empty one.
PERPETUAL, NONE = "perpetual", "none"


def next_dates(terms: Terms, since: date, *, by_deadline: bool = False) -> tuple[Fact, Fact]:
    """The first renewal on or after that day, and its deadline. With `by_deadline`, the first whose deadline is."""
    day, note = _next_renewal(terms, since, by_deadline)
    renewal = _like(terms.renewal_term if terms.renewal_term.quote else terms.expiry, day, note)
    if not isinstance(day, date):
        return renewal, Fact(value=day, note=note)
    last_day, note = _deadline(terms, day)
    deadline = _like(terms.notice_period, last_day or "", note)
    renewal.ambiguous = terms.expiry.ambiguous
    deadline.ambiguous = terms.expiry.ambiguous and last_day is not None
    return renewal, deadline


def after_notice(terms: Terms, given_on: date, since: date, *, by_deadline: bool = False) -> tuple[Fact, Fact]:
    """As `next_dates`, for a contract against whose renewal notice was given on that day."""
    given = f"Notice was given on {given_on}"
    first, _ = next_dates(terms, given_on)
    stopped, last_day = next_dates(terms, given_on, by_deadline=True)
    no_deadline = Fact(value=NONE, note=f"{given}.")
    if first.value == NONE:
        return first, no_deadline
    if not (first.value and last_day.value):
        return Fact(note=f"{given}. It is not known which renewal that stops. {last_day.note}"), no_deadline
    ends = f"It ends on {stopped.value}." if stopped.value != NONE else stopped.note
    renewal, _ = next_dates(terms, since, by_deadline=by_deadline)
    if renewal.value and renewal.value < stopped.value:
        renewal.note = f"{given}, after the last day for notice against this renewal. {ends}"
        return renewal, no_deadline
    return Fact(value=NONE, note=f"{given}. {ends}", ambiguous=stopped.ambiguous), no_deadline


def _like(source: Fact, value: object, note: str) -> Fact:
    """It rests on the same words."""
    fact = Fact(value=str(value), note=note, quote=source.quote, start=source.start, end=source.end)
    fact.document, fact.connection, fact.ambiguous = source.document, source.connection, source.ambiguous
    if source.HasField("page"):
        fact.page = source.page
    return fact


def _length(text: str) -> Duration | None:
    length = quantity(text)
    return length if isinstance(length, Duration) else None


def _deadline(terms: Terms, renewal: date) -> tuple[date | None, str]:
    period = _length(terms.notice_period.value)
    counted_from = renewal
    if fixed := next(days_of_year(terms.notice_day), None):
        if fixed.value.year and str(renewal) != terms.expiry.value:
            return None, "The contract names the day for notice only for its first renewal."
        counted_from = fixed.value.last_up_to(renewal)
        if not period:
            return counted_from, f"The {fixed.value} before {renewal}."
    if not period:
        return None, "The notice period is not known."
    notes = [f"{period} before {counted_from}.", terms.notice_period.note]
    if period.unit == BUSINESS_DAY:
        notes.append("Holidays are not counted.")
    return period.after(counted_from, -1), " ".join(filter(None, notes))


def _next_renewal(terms: Terms, since: date, by_deadline: bool) -> tuple[date | str, str]:
    """Also gives how it came about."""
    if terms.expiry.value == PERPETUAL:
        return NONE, "It runs until a party ends it."
    if terms.renewal_term.value == NONE:
        return NONE, "It says that it does not renew."
    if not terms.expiry.value:
        return "", "The end of the first term is not known."
    if not (terms.renewal_term.quote or terms.renewal_term.corrected_by):
        return "", f"The renewal term is not known. {terms.renewal_term.note}".strip()

    def lies_ahead(renewal: date) -> bool:
        deadline = _deadline(terms, renewal)[0] if by_deadline else None
        return (deadline or renewal) >= since

    expiry = date.fromisoformat(terms.expiry.value)
    if lies_ahead(expiry):
        if terms.renews_automatically:
            return expiry, "The end of the first term."
        return expiry, "The end of the first term. It renews only if agreed or asked for."
    if terms.renewal_term.value == PERPETUAL:
        return NONE, "Since its first term, it runs until a party ends it."
    if not terms.renews_automatically:
        return "", f"The first term ended on {expiry}. The contract cannot show whether it was renewed."
    written = terms.renewal_lengths or [terms.renewal_term.value]
    lengths = [length for each in written if (length := _length(each))]
    if not lengths:
        return "", "The length of a renewal is not known."
    end = expiry
    for count, end in _ends(expiry, lengths, terms.renews_repeatedly, since):
        is_last = count == len(lengths) and not terms.renews_repeatedly
        if not is_last and lies_ahead(end):
            return end, f"The end of renewal {count}, if no party has ended the contract."
    return NONE, f"Its last renewal ends on {end}."


def _ends(expiry: date, lengths: list[Duration], repeats: bool, since: date) -> Iterator[tuple[int, date]]:
    """The number of each renewal and its end. Repeats that end long before `since` are skipped."""
    # Each run of one length is counted from its start, so that a short month does not move all later ends.
    start = end = expiry
    times = 0
    for position, length in enumerate(lengths):
        if position and length != lengths[position - 1]:
            start, times = end, 0
        times += 1
        end = length.after(start, times)
        yield position + 1, end
    # This estimate is sure to be too low.
    more = max(int((since - end).days / lengths[-1].size * 0.96), 1)
    while repeats:
        yield len(lengths) + more, lengths[-1].after(start, times + more)
        more += 1
