"""From a contract's words to its row in the register."""

import pytest

from citebus.contracts import register
from citebus.contracts.clause_types import known_types
from citebus.services.scan.contract import Contract
from citebus.services.scan.finding import findings
from citebus.services.scan.model import shipped_model
from citebus.services.scan.segments import Segments
from citebus.services.scan.terms.row import terms_of
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.scan_pb2 import Contract as Row
from citebus.v1.scan_pb2 import RegisterQuery

OPENING = 'This Agreement is made on {} between Oaklet Ltd ("Supplier") and Fernway Ltd ("Customer").'
LAW = "Governing law. This Agreement is governed by the laws of England and Wales."
TWO_YEARS = "The initial term of this Agreement is two (2) years. "
YEARLY = "This Agreement shall automatically renew for successive one-year terms"
NOTICE = " unless either party gives 60 days' written notice before the end of the term."


def row(term, made="1 June 2025", today="2026-12-29"):
    text = "\n\n".join([OPENING.format(made), "Term", term, LAW])
    document, segments = RunDocument(text=text), Segments(text)
    found = findings(document, segments, shipped_model().candidates(segments), known_types())
    terms = terms_of(Contract(document, segments, found, {}))
    contract = register.dated(Row(terms=terms), register.Selection.of(RegisterQuery(today=today)))
    for column in register.COLUMNS:
        fact = register.cell(contract, column)
        assert fact.quote == text[fact.start : fact.end]
    return contract


def dates_of(contract):
    return contract.terms.expiry.value, contract.next_renewal.value, contract.notice_deadline.value


@pytest.mark.parametrize(
    ("words", "deadline"),
    [
        (NOTICE, "2027-04-02"),
        (" unless the Customer gives 30 days' notice or the Supplier gives 6 months' notice.", "2026-12-01"),
        (" unless a party gives notice between 90 and 120 days before the end of the term.", "2027-03-03"),
        (" unless a party gives notice between 120 days and 90 days before the end of the term.", "2027-03-03"),
        (" unless a party gives at least ninety (90) but not more than 180 days' prior notice.", "2027-03-03"),
        (" unless notice is given no earlier than 6 months and no later than 3 months before its end.", "2027-03-01"),
        (" unless either party gives written notice by 31 March in any year.", "2027-03-31"),
        (" unless either party gives written notice no later than the first day of September.", "2026-09-01"),
        (" unless either party gives written notice on or before February 15, 2027.", "2027-02-15"),
        (" unless either party gives notice at least 30 days before 1 January.", "2026-12-02"),
        (". The Supplier shall give 30 days' prior written notice of any increase in the fees for a renewal.", ""),
    ],
)
def test_the_deadline_is_the_earliest_that_binds_a_party(words, deadline):
    assert dates_of(row(TWO_YEARS + YEARLY + words)) == ("2027-06-01", "2027-06-01", deadline)


@pytest.mark.parametrize(
    ("words", "renewal"),
    [
        ("It then renews annually" + NOTICE, "2027-06-01"),
        (
            "Thereafter this Agreement shall continue from month to month until terminated by either party.",
            "2027-01-01",
        ),
        (
            "This Agreement shall automatically renew for a further five (5) years, and thereafter for successive "
            "periods of three (3) years" + NOTICE,
            "2028-06-01",
        ),
        (
            "This Agreement shall automatically renew for an additional period of one (1) year. Thereafter it shall "
            "automatically renew for successive four (4) year terms" + NOTICE,
            "2029-06-01",
        ),
        ("This Agreement shall automatically renew for up to three (3) additional two (2) year terms" + NOTICE, "none"),
        ("This Agreement shall automatically renew for five (5) further terms of two (2) years" + NOTICE, "2028-06-01"),
        ("This Agreement shall automatically renew for one (1) additional term of two (2) years" + NOTICE, "none"),
        ("This Agreement shall renew automatically for a further year on each anniversary" + NOTICE, "2027-06-01"),
    ],
)
def test_renewals_are_counted_by_their_own_lengths_and_numbers(words, renewal):
    contract = row(TWO_YEARS + words, made="1 June 2018")
    assert (contract.next_renewal.value, contract.terms.renews_automatically) == (renewal, True)


@pytest.mark.parametrize(
    ("words", "renewal"),
    [
        ("This Agreement will not automatically renew at the end of the initial term.", "none"),
        ("This Agreement does not auto-renew, and expires at the end of the initial term.", "none"),
        ("There shall be no automatic renewal or extension of the term of this Agreement.", "none"),
        ("This Agreement shall not be renewed automatically, but the parties may extend it for a further year.", ""),
        ("This Agreement shall renew for successive one-year periods if agreed by both parties in writing.", ""),
        ("If the Customer exercises its right to renew, the term shall be extended by one further year.", ""),
        ("", ""),
    ],
)
def test_what_does_not_renew_by_itself_is_not_rolled_forward(words, renewal):
    contract = row(TWO_YEARS + words, made="1 June 2018")
    assert (*dates_of(contract), contract.terms.renews_automatically) == ("2020-06-01", renewal, renewal, False)


def test_a_clause_that_was_not_found_is_not_said_to_be_none():
    contract = row(TWO_YEARS)
    assert (contract.terms.renewal_term.value, contract.next_renewal.note) == (
        "",
        "The renewal term is not known. No such clause was found.",
    )


@pytest.mark.parametrize(
    ("words", "expiry"),
    [
        ("The initial term of this Agreement is one (1) year and three (3) months.", "2026-09-01"),
        ("The initial term of this Agreement is 2 years from the date of this Agreement.", "2027-06-01"),
        ("This Agreement runs for eighteen months and then renews automatically each year" + NOTICE, "2026-12-01"),
        ("This Agreement will be in effect until the end of 2028.", "2028-12-31"),
        ("The initial term of this Agreement is 2 years from 1 August 2025.", "2027-08-01"),
        ('The initial term is 2 years from the Opening Date. "Opening Date" means 5 July 2025.', "2027-07-05"),
        ('This Agreement shall expire on the End Date. "End Date" means 30 April 2028.', "2028-04-30"),
        ("The initial term of this Agreement is 2 years from acceptance of the Equipment.", ""),
        ("The initial term of this Agreement is 2 years, starting on the day of first delivery.", ""),
        ("This Agreement shall commence on the Handover Date and shall continue for a term of 2 years.", ""),
        ("The term of this Agreement begins when the Site opens. The initial term shall continue for 2 years.", ""),
        ('The initial term is 2 years from the Effective Date. "Effective Date" means the day of approval.', ""),
        ("This Agreement shall, unless terminated earlier, continue for the Term.", ""),
    ],
)
def test_a_term_is_counted_only_from_a_day_that_is_known(words, expiry):
    assert row(words).terms.expiry.value == expiry


@pytest.mark.parametrize(
    "form",
    [
        "Start date | 1 July 2025\nEnd date | 1 July 2027\nAutomatic renewal | Yes, 1 year\nNotice period | 30 days",
        "Start date: 1 July 2025\nInitial term: 24 months\nAuto-renew: Yes\nRenewal: 1 year\nRenewal notice: 30 days",
        "Start date | End date | Auto-renewal | Notice period\n1 July 2025 | 1 July 2027 | 12 months | 30 days",
    ],
)
def test_a_form_gives_its_terms(form):
    contract = row(form)
    assert (*dates_of(contract), contract.terms.renews_automatically) == (
        "2027-07-01",
        "2027-07-01",
        "2027-06-01",
        True,
    )


def test_a_deadline_that_has_passed_is_marked():
    marks = [
        register.marks(row(TWO_YEARS + YEARLY + NOTICE, today=day).notice_deadline)
        for day in ("2027-04-02", "2027-04-03")
    ]
    assert marks == [[], ["passed"]]


def test_a_date_that_can_be_read_in_two_ways_marks_all_that_rests_on_it():
    unsure = row(TWO_YEARS + YEARLY + NOTICE, made="06/07/2025")
    assert unsure.terms.effective_date.value == "2025-07-06"
    assert all(register.cell(unsure, column).ambiguous for column in register.DATES)
    settled = row(TWO_YEARS + YEARLY + NOTICE + "\n\nThe first invoice is due on 07/31/2025.", made="06/07/2025")
    assert settled.terms.effective_date.value == "2025-06-07"
    assert not any(register.cell(settled, column).ambiguous for column in register.DATES)
