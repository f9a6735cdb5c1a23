"""The figures of a text, each with what it counts, so that "25 days" is neither "25 years" nor clause 25."""

import re
from dataclasses import dataclass

from citebus.contracts.quantities import amounts, durations, in_digits

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
_PERCENTAGE = re.compile(r"(?i)(\d+(?:\.\d+)?)\)? ?(?:%|per ?cent)")
# The number of a clause or of a list's item, at the start of a line.
_NUMBERING = re.compile(r"(?m)^\s*(?:\d+(?:\.\d+)+\.?\s+(?=[A-Z\"“(])|\d+[.)]\s+)")
_CLAUSE_NUMBER = re.compile(r"(?i)\b(?:clause|section|article|paragraph)s? (\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Figures:
    numbers: frozenset[str]
    # Sums, periods and percentages, with their units.
    quantities: frozenset[str]

    def are_among(self, others: "Figures") -> bool:
        return self.numbers <= others.numbers and self.quantities <= others.quantities


def claimed_figures(claim: str) -> Figures:
    """ "One" is seldom a figure, and a claim may point to its clause by a number that stands in no sentence."""
    claim = _CLAUSE_NUMBER.sub(" ", claim)
    sums = list(amounts(claim))
    numbers = _numbers(re.sub(r"(?i)\b(?:one|first|second|third)\b(?![ -](?:hundred|thousand))", " ", claim))
    # A sum may be written in other digits, as £1m is for £1,000,000, so it is compared as a sum alone.
    for each in sums:
        outside = _numbers(f"{each.before} {each.after}")
        numbers &= outside
    return Figures(frozenset(numbers), frozenset(_quantities(claim)))


def stated_figures(text: str) -> Figures:
    text = _NUMBERING.sub("", text)
    numbers, quantities = _numbers(text), _quantities(text)
    # In a table the unit may stand in the heading, away from its numbers.
    if not any(amounts(text)):
        quantities |= {f"sum {number}" for number in numbers if re.search(r"[£$€]|(?i:price|fee|cost|amount)", text)}
    return Figures(frozenset(numbers), frozenset(quantities))


def _numbers(text: str) -> set[str]:
    return {re.sub(r",|\.0+$", "", number) for number in _NUMBER.findall(f"{text} {in_digits(text)}")}


def _quantities(text: str) -> set[str]:
    sums = {f"sum {each.value.size:.2f}".rstrip("0").rstrip(".") for each in amounts(text)}
    periods = {f"period {each.value}" for each in durations(text) if each.value.count > 1}
    shares = {f"share {float(each)}" for each in _PERCENTAGE.findall(in_digits(text))}
    return sums | periods | shares
