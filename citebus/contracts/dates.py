"""Dates, as contracts write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from dateutil import parser

from citebus.contracts.quantities import Found, in_digits

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?: ?(?:s ?t|n ?d|r ?d|t ?h))?"
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"\b(?:{_MONTH} ?{_DAY} ?[,.]? ?{_YEAR}|{_DAY}(?: day)?(?: of)?[ -]{_MONTH}[ ,-]{{1,3}}{_YEAR}"
    rf"|{_YEAR}[-/.]\d\d?[-/.]\d\d?|(?P<numeric>\d\d?(?:/\d\d?/(?:{_YEAR}|\d\d)|[.-]\d\d?[.-]{_YEAR})))\b",
    re.IGNORECASE,
)


def dates(text: str, *, day_first: bool) -> Iterator[Found[date]]:
    """`day_first` settles only such as 03/04/2025. With dots, the day is always first."""
    text = in_digits(text.replace("_", " "))
    for match in _DATE.finditer(text):
        written = re.sub(r"(?i)(?<=\d) ?(?:s ?t|n ?d|r ?d|t ?h)\b| day\b| of\b|[,.] |,", " ", match[0])
        with suppress(ValueError):
            day = parser.parse(written, dayfirst=bool(match["numeric"]) and (day_first or "." in written)).date()
            yield Found(day, text[: match.start()], text[match.end() :])
