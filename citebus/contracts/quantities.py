"""Durations and sums of money, as contracts and playbooks write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Generic, TypeVar

from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit

T = TypeVar("T")

BUSINESS_DAY = "business day"
# A century of days. More is a misreading, and no date could hold it.
LONGEST = 36_500

_DURATION = re.compile(
    r"(?<![\w.,/$])(?P<count>\d{1,3},\d{3}|\d{1,5}(?:\.\d+)?)(?:st|nd|rd|th)?\)?(?: ?\([^()]{1,30}\))?[ -]{0,2}"
    r"(?:(?:full|consecutive|successive|additional|further|calendar|contract|clear) ){0,2}"
    r"(?P<unit>(?:business|working) day|day|week|month|year|anniversar)(?:s|y)?\b",
    re.IGNORECASE,
)
_BEFORE_UNIT = re.compile(r"(?i)(?<!-to)- ?(?=day|week|month|year)")
_IN_WORDS = {
    r"half[ -](?:a[ -])?year": "6 months",
    r"\b(\d{1,2}) and a half years": r"\1.5 years",
    r"(?:each|every) year|year[ -]to[ -]year|(?:annual|yearly)(?= (?:periods?|terms?|basis|renewals?))": "1 year",
    r"(?:(?<=renew )|(?<=renews )|(?<=renewed )|(?<=automatically ))(?:annually|yearly)": "for 1 year",
    r"(?:(?<=renew )|(?<=renews )|(?<=renewed )|(?<=automatically ))monthly": "for 1 month",
    r"month[ -]to[ -]month|monthly(?= (?:periods?|terms?|basis|renewals?))": "1 month",
    r"\b(?:an?|another)(?: further| additional)? (?=(?:year|month|week)\b)": "1 ",
}
_FIGURE = r"(\d{1,3})(?: \(\d+\))?"
_YEARS_AND_MONTHS = re.compile(rf"(?i)\b{_FIGURE} years?,?(?: and)? {_FIGURE} months?\b")
# The first figure of "between 90 and 120 days" has the unit of the second.
_SHARED_UNIT = re.compile(
    rf"(?i)((?:between|least|than) {_FIGURE})"
    rf"(?=,? (?:and|but|nor|or)\b[a-z ]{{0,16}} {_FIGURE} (?P<unit>days|weeks|months))"
)
_CURRENCIES = {
    "USD": r"US ?\$|U\.S\. ?\$|\$|USD|(?:US |U\.S\. |United States )?dollars?",
    "EUR": r"€|EUR|euros?",
    "GBP": r"£|GBP|pounds? sterling|pounds?",
    "CAD": r"CA?\$|CDN ?\$|CAD|Canadian dollars?",
    "AUD": r"AU?\$|AUD|Australian dollars?",
    "CHF": r"CHF|Swiss francs?",
    "JPY": r"JPY|yen",
    "CNY": r"CNY|RMB|yuan",
    "INR": r"₹|INR|rupees?",
    "HKD": r"HK\$|HKD",
    "SGD": r"S\$|SGD",
}
_ANY_CURRENCY = "|".join(_CURRENCIES.values())
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mm": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_AMOUNT = re.compile(
    rf"(?<![\w.,])(?:(?P<before>{_ANY_CURRENCY}) ?)?(?P<number>\d{{1,3}}(?:[,.'’ ]\d{{3}})+(?!\d)|\d{{1,15}})"
    rf"(?:[.,](?P<cents>\d{{1,2}}))?(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?: ?(?P<after>{_ANY_CURRENCY})(?!\w))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Duration:
    count: int
    unit: str

    def __str__(self) -> str:
        return f"{self.count} {self.unit}{'s' * (self.count != 1)}"

    @property
    def size(self) -> float:
        """In days, such that three months equal 90, and twelve equal a year."""
        if self.unit == "month":
            return self.count // 12 * 365 + self.count % 12 * 30
        return self.count * {"day": 1, BUSINESS_DAY: 7 / 5, "week": 7, "year": 365}[self.unit]

    def after(self, day: date, times: int = 1) -> date:
        """Before it, for a negative number of times. Business days skip weekends, and know no holidays."""
        count = self.count * times
        if self.unit != BUSINESS_DAY:
            return day + relativedelta(**{f"{self.unit}s": count})  # type: ignore[arg-type]
        step = timedelta(days=1 if count > 0 else -1)
        for _ in range(abs(count)):
            while (day := day + step).weekday() > 4:
                pass
        return day


@dataclass(frozen=True)
class Amount:
    size: float
    # Empty only in a playbook, where it means any.
    currency: str

    def __str__(self) -> str:
        return f"{self.currency} {self.size:,.2f}".removesuffix(".00").strip()


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    # The text on each side, with its numbers in digits.
    before: str
    after: str


def in_digits(text: str) -> str:
    """On one line. "Ninety (90) days" becomes "90 (90) days"."""
    return str(alpha2digit(_BEFORE_UNIT.sub(" ", " ".join(text.split())), "en", threshold=0))


def durations(text: str) -> Iterator[Found[Duration]]:
    text = in_digits(text)
    for words, digits in _IN_WORDS.items():
        text = re.sub(words, digits, text, flags=re.IGNORECASE)
    text = _YEARS_AND_MONTHS.sub(lambda match: f"{int(match[1]) * 12 + int(match[2])} months", text)
    text = _SHARED_UNIT.sub(r"\1 \g<unit>", text)
    for match in _DURATION.finditer(text):
        count, unit = float(match["count"].replace(",", "")), match["unit"].lower()
        if re.match(r"\d+(?:st|nd|rd|th)", match[0]) and unit != "anniversar":
            continue
        unit = {"anniversar": "year", "working day": BUSINESS_DAY}.get(unit, unit)
        if count % 1 and unit == "year":
            count, unit = count * 12, "month"
        if count and not count % 1 and (duration := Duration(int(count), unit)).size <= LONGEST:
            yield Found(duration, text[: match.start()], text[match.end() :])


def amounts(text: str, *, bare: bool = False) -> Iterator[Found[Amount]]:
    """With `bare`, a number with no currency counts too."""
    # "1.5 million" is left as it is, since each half would be taken for a number of its own.
    text = "".join(
        piece if index % 2 else alpha2digit(piece, "en", threshold=0)
        for index, piece in enumerate(re.split(r"(?i)(\d (?:thousand|million|billion))", " ".join(text.split())))
    )
    for match in _AMOUNT.finditer(text):
        if (sign := match["after"] or match["before"] or "") or bare:
            size = float(re.sub(r"\D", "", match["number"]) + "." + (match["cents"] or "0"))
            if match["scale"] and re.fullmatch(r"\d+\.\d{3}", match["number"]):
                size /= 1000
            currency = next((code for code, signs in _CURRENCIES.items() if re.fullmatch(f"(?i){signs}", sign)), "")
            amount = Amount(size * _SCALES.get((match["scale"] or "").lower(), 1), currency)
            yield Found(amount, text[: match.start()], text[match.end() :])


def quantity(text: str) -> Duration | Amount | None:
    """Of a text that is nothing else, such as a playbook's bound or a clause's value."""
    found: list[Found[Duration] | Found[Amount]] = [*durations(text), *amounts(text, bare=True)]
    return next((each.value for each in found if not (each.before + each.after).strip()), None)
