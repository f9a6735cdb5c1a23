"""Editors' corrections of the register: which values they may give, and what those do to a row."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from citebus.contracts.dates import dates
from citebus.contracts.jurisdictions import known_as
from citebus.contracts.quantities import Duration, quantity
from citebus.contracts.renewals import NONE, PERPETUAL
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Fact, Terms

# The other two columns are worked out from these.
READ_COLUMNS = "parties", "effective_date", "expiry", "renewal_term", "notice_period", "governing_law"
FIRST_YEAR, LAST_YEAR = 1900, 2200
LONGEST_VALUE = 600
LONGEST_PERIOD_DAYS = 100 * 365


@dataclass(frozen=True)
class Correction:
    # Its value and note, with who set it and when.
    fact: Fact
    by_agreement: bool
    # The digest of the value that the documents gave then.
    replaced: str


def digest(value: str) -> str:
    """It shows that a value has changed, and is too short to give the value away."""
    return hashlib.sha256(value.encode()).hexdigest()[:3]


def checked_value(column: str, text: str) -> str:
    """In the spelling of the register."""
    text = " ".join(text.split())
    if column not in READ_COLUMNS:
        raise InvalidInputError(
            f"The column must be one of: {', '.join(READ_COLUMNS)}. "
            "The next renewal and the notice deadline are worked out from those."
        )
    if len(text) > LONGEST_VALUE:
        raise InvalidInputError(f"A value can have {LONGEST_VALUE} characters at most.")
    if not text or column == "parties":
        return text
    if column == "governing_law":
        return known_as(text) or text
    if (column, text.lower()) in (("expiry", PERPETUAL), ("renewal_term", NONE)):
        return text.lower()
    if column in ("effective_date", "expiry"):
        return str(checked_day(text))
    length = quantity(text)
    if not isinstance(length, Duration) or not 0 < length.size <= LONGEST_PERIOD_DAYS:
        raise InvalidInputError(f'{text!r} is no period. Write one like "90 days" or "1 year".')
    return str(length)


def checked_day(text: str) -> date:
    readings = {each.value for day_first in (True, False) for each in dates(text, day_first=day_first)}
    if len(readings) > 1:
        raise InvalidInputError(f"{text!r} can be read as more than one date. Write it as YYYY-MM-DD.")
    if not readings or not FIRST_YEAR <= (day := readings.pop()).year <= LAST_YEAR:
        raise InvalidInputError(
            f"{text!r} is no date of the years {FIRST_YEAR} to {LAST_YEAR}. Write it as YYYY-MM-DD."
        )
    return day


def correct(terms: Terms, corrections: Mapping[str, Correction]) -> None:
    start = terms.effective_date.value
    for column, correction in corrections.items():
        _set(getattr(terms, column), correction)
    if renewal := corrections.get("renewal_term"):
        # A new length does not change how often the contract said that it renews.
        count = 0 if terms.renews_repeatedly or not terms.renews_automatically else len(terms.renewal_lengths)
        terms.renews_automatically = renewal.fact.value != NONE and not renewal.by_agreement
        terms.renews_repeatedly = terms.renews_automatically and not count
        terms.renewal_lengths[:] = [renewal.fact.value] * count
    if "notice_period" in corrections:
        terms.ClearField("notice_day")
    if "effective_date" in corrections and "expiry" not in corrections:
        _count_again(terms.expiry, start, terms.effective_date.value)


def _set(fact: Fact, correction: Correction) -> None:
    """The quote stays, so that a reader can check the correction against it."""
    own, read = correction.fact, fact.value
    notes = [f"Corrected by {own.corrected_by} on {own.corrected_at.ToDatetime().date()}.", own.note]
    if correction.by_agreement:
        notes.append("It renews only if agreed or asked for.")
    fact.disputed = read not in ("", own.value) and digest(read) != correction.replaced
    if fact.disputed:
        notes.append(f"The documents have changed since, and now give {read}.")
    fact.value, fact.note, fact.ambiguous = own.value, " ".join(filter(None, notes)), False
    fact.corrected_by = own.corrected_by
    fact.corrected_at.CopyFrom(own.corrected_at)


def _count_again(expiry: Fact, old_start: str, new_start: str) -> None:
    if isinstance(length := quantity(expiry.length), Duration):
        expiry.value, expiry.ambiguous = str(length.after(date.fromisoformat(new_start))), False
        expiry.note = f"{length} from the corrected date, {new_start}."
    elif old_start not in ("", new_start) and old_start in expiry.note:
        expiry.value, expiry.note = "", "It was counted from a date that has been corrected. Scan the contract again."
