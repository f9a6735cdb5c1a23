from datetime import date

import pytest

from citebus.contracts.quantities import Duration, amounts, durations, quantity


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ninety (90) days' notice", ["90 days"]),
        ("three months", ["3 months"]),
        ("one hundred and eighty\n(180) days", ["180 days"]),
        ("for one (1) additional twelve-month period", ["12 months"]),
        ("successive One-Year terms", ["1 year"]),
        ("from month to month", ["1 month"]),
        ("10 (ten) Working Days", ["10 business days"]),
        ("half a year, or 1.5 years", ["6 months", "18 months"]),
        ("the fifth anniversary", ["5 years"]),
        ("on the 15th day of May, under Section 4", []),
        ("[***] days, or 99999 years", []),
    ],
)
def test_durations_are_read_as_contracts_write_them(text, expected):
    assert [str(each.value) for each in durations(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,000,000.50 per claim", ["USD 1,000,000.50"]),
        ("£2m or €1.5 million", ["GBP 2,000,000", "EUR 1,500,000"]),
        ("$1.125 million", ["USD 1,125,000"]),
        ("two million dollars", ["USD 2,000,000"]),
        ("EUR 1.000.000,00", ["EUR 1,000,000"]),
        ("CHF 250'000 and C$5,000", ["CHF 250,000", "CAD 5,000"]),
        ("500 units in 12 months", []),
    ],
)
def test_amounts_are_read_with_their_currency(text, expected):
    assert [str(each.value) for each in amounts(text)] == expected


def test_months_compare_with_days_as_lawyers_count_them():
    assert [quantity(each).size for each in ("3 months", "12 months", "1 year", "2 weeks")] == [90, 365, 365, 14]


def test_days_are_counted_on_the_calendar():
    assert Duration(1, "month").after(date(2024, 3, 31), -1) == date(2024, 2, 29)
    assert Duration(5, "business day").after(date(2026, 1, 5), -1) == date(2025, 12, 29)
