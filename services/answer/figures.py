"""The figures of a text, each with what it counts, so that "25 days" is neither "25 years" nor clause 25."""

import re
from dataclasses import dataclass

from citebus.contracts.quantities import amounts, durations, in_digits

# The digits of a name, such as IL-6, are no figure.
_NUMBER = re.compile(r"(?<![\w.])(?<![A-Za-z]-)\d+(?:[.,]\d+)*")
_PERCENTAGE = re.compile(r"(?i)(\d+(?:\.\d+)?)\)? ?(?:%|per ?cent)")
# The number of a clause or of a list's item, at the start of a line.
_NUMBERING = re.compile(r"(?m)^\s*(?:\d+(?:\.\d+)+\.?\s+(?=[A-Z\"“(])|\d+[.)]\s+)")
_CLAUSE_NUMBER = re.compile(r"(?i)\b(?:clause|section|article|paragraph)s? (\d+(?:\.\d+)*)")
_RATE = re.compile(
    r"(?i)\b(?:(?:an?|per|each|every) (?:calendar |contract )?(hour|day|night|week|month|quarter|year|annum)"
    r"|(hour|dai|week|month|quarter|year|annual)(?:ly\b|(?<=annual)\b))"
)
_SAME_RATE = {"annum": "year", "annual": "year", "dai": "day", "night": "day"}
_MILLIONS = re.compile(r"(?i)(?<=[£$€])(\d+(?:\.\d+)?) ?(?:m|million)\b")


@dataclass(frozen=True)
class Figures:
    numbers: frozenset[str]
    # Sums, periods and percentages, each as its number and its unit.
    quantities: frozenset[tuple[str, str]]
    # What its sums are paid by, such as "month".
    rates: frozenset[str]

    def are_among(self, stated: "Figures") -> bool:
        """In a table, a number's unit may stand in the heading. So a number that has none can back any."""
        bare = stated.numbers - {number for number, _ in stated.quantities}
        is_backed = (each in stated.quantities or each[0] in bare for each in self.quantities)
        has_its_rate = not (self.quantities and stated.rates) or self.rates <= stated.rates
        return self.numbers <= stated.numbers and all(is_backed) and has_its_rate


def claimed_figures(claim: str) -> Figures:
    """ "One" is seldom a figure, and a claim may point to its clause by a number that stands in no sentence."""
    claim = _CLAUSE_NUMBER.sub(" ", claim)
    counted = re.sub(r"(?i)\b(?:one|first|second|third)\b(?![ -](?:hundred|thousand))", " ", claim)
    numbers = _numbers(counted)
    # A sum may be written in other digits, as £1m is for £1,000,000, so it is compared as a sum alone.
    for each in amounts(counted):
        numbers &= _numbers(f"{each.before} {each.after}")
    return Figures(frozenset(numbers), frozenset(_quantities(claim)), _rates(claim))


def stated_figures(text: str) -> Figures:
    text = _NUMBERING.sub("", text)
    return Figures(frozenset(_numbers(text)), frozenset(_quantities(text)), _rates(text))


def with_plain_figures(text: str) -> str:
    """The entailment model takes "£1900" and "£1,900" for different sums, so it gets every figure in one form."""
    text = _MILLIONS.sub(lambda found: f"{float(found[1]) * 1e6:.0f}", text)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", in_digits(text))
    return re.sub(r"\b(\d+) \(\1\)", r"\1", text)


def _rates(text: str) -> frozenset[str]:
    units = ("".join(each).lower() for each in _RATE.findall(text))
    return frozenset(_SAME_RATE.get(unit, unit) for unit in units)


def _numbers(text: str) -> set[str]:
    return {_plain(number) for number in _NUMBER.findall(in_digits(text))}


def _plain(number: str) -> str:
    digits = number.replace(",", "")
    return digits.rstrip("0").rstrip(".") if digits.count(".") == 1 else digits


def _quantities(text: str) -> set[tuple[str, str]]:
    sums = {(_plain(f"{each.value.size:.2f}"), each.value.currency) for each in amounts(text)}
    # "Each year" reads as one year, which is no figure.
    periods = {(str(each.value.count), each.value.unit) for each in durations(text) if each.value.count > 1}
    shares = {(_plain(each), "%") for each in _PERCENTAGE.findall(in_digits(text))}
    return sums | periods | shares
