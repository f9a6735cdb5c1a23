from datetime import date

import pytest
from icalendar import Calendar

from citebus.cli.contracts import period
from citebus.contracts import exports, register
from citebus.contracts.calendar_file import calendar_file
from citebus.contracts.register_order import ordered
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Fact, Terms
from citebus.v1.scan_pb2 import Contract, Notice, RegisterQuery


def contract(name, expiry, renewal="1 year", notice="90 days", automatic=True, repeats=True):
    facts = {"expiry": expiry, "renewal_term": renewal, "notice_period": notice}
    quoted = {column: Fact(value=value, quote="words") for column, value in facts.items()}
    return Contract(document=name, terms=Terms(**quoted, renews_automatically=automatic, renews_repeatedly=repeats))


SCANS = [
    contract("first term", "2027-02-15"),
    contract("rolling", "2019-03-31"),
    contract("monthly", "2020-01-31", "1 month", "30 days"),
    contract("later", "2027-08-01", notice="6 months"),
    contract("once", "2020-02-01", repeats=False),
    contract("fixed", "2027-02-01", "none", ""),
    contract("for ever", "perpetual", "none", ""),
    contract("by choice", "2025-02-01", automatic=False),
    contract("undated", ""),
]


def rows_of(contracts, query):
    selection = register.Selection.of(query)
    return ordered((register.dated(each, selection) for each in contracts), selection)


def listed(column, start="", end="", **query):
    rows = rows_of(SCANS, RegisterQuery(today="2026-12-25", to=end, **{"from": start}, **query))
    return [(row.document, register.cell(row, column).value, row.undetermined) for row in rows]


def test_which_renew_next_quarter_is_answered_in_full():
    assert listed("next_renewal", *period("next quarter", date(2026, 12, 25)), date="next_renewal") == [
        ("monthly", "2027-01-31", False),
        ("first term", "2027-02-15", False),
        ("rolling", "2027-03-31", False),
        ("by choice", "", True),
        ("undated", "", True),
    ]


def test_a_deadline_in_the_range_counts_though_its_renewal_is_later():
    assert listed("notice_deadline", "2027-02-01", "2027-03-31", date="notice_deadline")[:2] == [
        ("later", "2027-02-01", False),
        ("monthly", "2027-03-01", False),
    ]


def test_lengths_sort_by_size_and_what_is_unknown_comes_last():
    values = [value for _, value, _ in listed("notice_period", sort="notice_period", descending=True)]
    assert list(dict.fromkeys(values)) == ["6 months", "90 days", "30 days", ""]


@pytest.mark.parametrize(
    "query",
    [{"sort": "colour"}, {"date": "birthday"}, {"start": "31/01/2027", "date": "expiry"}, {"end": "2027-01-01"}],
)
def test_a_wrong_query_is_refused(query):
    with pytest.raises(InvalidInputError):
        listed("expiry", **query)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This-Month", ("2026-12-01", "2026-12-31")),
        ("last-quarter", ("2026-07-01", "2026-09-30")),
        ("Q2 2028", ("2028-04-01", "2028-06-30")),
        ("2028-02", ("2028-02-01", "2028-02-29")),
        ("7d", ("2026-12-25", "2027-01-01")),
        ("2027..2028-01-15", ("2027-01-01", "2028-01-15")),
        ("..2027", ("", "2027-12-31")),
    ],
)
def test_a_period_is_read(text, expected):
    assert period(text, date(2026, 12, 25)) == expected


def test_a_name_does_not_become_a_formula():
    rows = rows_of([contract("=cmd()", "")], RegisterQuery())
    assert exports.register_csv(rows).splitlines()[1].startswith("'=cmd(),,not determined")


@pytest.mark.parametrize(
    ("given_on", "notice", "renewal", "says"),
    [
        ("2026-11-01", "90 days", "none", "It ends on 2027-02-15."),
        ("2026-12-01", "90 days", "2027-02-15", "after the last day for notice against this renewal. It ends on 2028"),
        ("2026-11-01", "", "", "It is not known which renewal that stops."),
    ],
)
def test_a_notice_stops_the_first_renewal_that_it_was_in_time_for(given_on, notice, renewal, says):
    given = contract("a", "2027-02-15", notice=notice)
    given.notice.CopyFrom(Notice(given_on=given_on))
    [row] = rows_of([given], RegisterQuery(today="2026-12-25"))
    assert (row.next_renewal.value, row.notice_deadline.value) == (renewal, "none")
    assert says in row.next_renewal.note


def test_a_calendar_has_each_date_once_and_names_what_is_not_known():
    scans = [
        contract("a, b;\nEND:VEVENT", "2027-06-01"),
        contract("fixed", "2027-02-01", "none", ""),
        contract("undated", ""),
    ]
    rows = rows_of(scans, RegisterQuery(today="2026-12-25"))
    events = Calendar.from_ical(calendar_file(rows * 2, date(2026, 12, 25))).events
    assert [(str(each.start), each["summary"], len(each.subcomponents)) for each in events] == [
        ("2027-03-03", "Last day for notice: a, b;\nEND:VEVENT", 1),
        ("2027-06-01", "Renews: a, b;\nEND:VEVENT", 0),
        ("2027-02-01", "First term ends: fixed", 0),
        ("2026-12-25", "Contracts with no known deadline: 1", 0),
    ]
    assert events[-1]["description"] == "undated: The end of the first term is not known."
