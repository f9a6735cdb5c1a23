"""Dates, as contracts write them."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from dateutil import parser
from dateutil.relativedelta import relativedelta

from citebus.contracts.quantities import Found, in_digits

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?: ?(?:s ?t|n ?d|r ?d|t ?h))?"
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"\b(?:{_MONTH} ?{_DAY} ?[,.]? ?{_YEAR}|{_DAY}(?: day)?(?: of)?[ -]{_MONTH}[ ,-]{{1,3}}{_YEAR}"
    rf"|{_YEAR}[-/.]\d\d?[-/.]\d\d?|(?P<numeric>\d\d?(?:/\d\d?/(?:{_YEAR}|\d\d)|[.-]\d\d?[.-]{_YEAR}|-\d\d?-\d\d)))\b",
    re.IGNORECASE,
)
_DAY_OF_YEAR = re.compile(
    rf"\b(?:{_MONTH} {_DAY}|{_DAY}(?: day)?(?: of)? {_MONTH})(?!\w)(?:,? (?P<year>{_YEAR}))?", re.IGNORECASE
)
_FILLERS = re.compile(r"(?i)(?<=\d) ?(?:s ?t|n ?d|r ?d|t ?h)\b| day\b| of\b|[,.] |,")
_NUMERIC = re.compile(rf"(?<![\w/.-])(\d\d?)[/-](\d\d?)[/-](?:{_YEAR}|\d\d)\b")
_LEAP_YEAR = datetime(2000, 1, 1)


@dataclass(frozen=True)
class FoundDate(Found[date]):
    # With day and month changed round it is another date, as 03/04/2025 is.
    ambiguous: bool


@dataclass(frozen=True)
class DayOfYear:
    """Such as 1 October. With a year, it comes only once."""

    month: int
    day: int
    year: int | None = None

    def __str__(self) -> str:
        return f"{self.day} {calendar.month_name[self.month]} {self.year or ''}".strip()

    def last_up_to(self, end: date) -> date:
        if self.year:
            return date(self.year, self.month, self.day)
        in_that_year = end + relativedelta(month=self.month, day=self.day)
        if in_that_year <= end:
            return in_that_year
        return end + relativedelta(years=-1, month=self.month, day=self.day)


def dates(text: str, *, day_first: bool) -> Iterator[FoundDate]:
    """`day_first` settles only such as 03/04/2025. With dots, the day is always first."""
    text = in_digits(text.replace("_", " "))
    for match in _DATE.finditer(text):
        written = _FILLERS.sub(" ", match[0])
        with suppress(ValueError):
            day = parser.parse(written, dayfirst=bool(match["numeric"]) and (day_first or "." in written)).date()
            ambiguous = bool(match["numeric"]) and "." not in written and day.day <= 12 and day.day != day.month
            yield FoundDate(day, text[: match.start()], text[match.end() :], ambiguous)


def shows_day_first(text: str) -> bool | None:
    """By dates that can be read in one way only, such as 25/03/2025. None if there are none, or they disagree."""
    pairs = [(int(first), int(second)) for first, second in _NUMERIC.findall(text)]
    orders = {first > 12 for first, second in pairs if 0 < min(first, second) <= 12 < max(first, second) <= 31}
    return orders.pop() if len(orders) == 1 else None


def days_of_year(text: str) -> Iterator[Found[DayOfYear]]:
    text = in_digits(text)
    for match in _DAY_OF_YEAR.finditer(text):
        with suppress(ValueError):
            day = parser.parse(_FILLERS.sub(" ", match[0]), default=_LEAP_YEAR, dayfirst=True)
            year = day.year if match["year"] else None
            yield Found(DayOfYear(day.month, day.day, year), text[: match.start()], text[match.end() :])
