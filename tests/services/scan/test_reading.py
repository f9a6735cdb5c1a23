"""Sentences, values, denials, dates and parties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citebus.contracts.clause_types import known_types
from citebus.contracts.dates import dates
from citebus.contracts.jurisdictions import governing_law, is_among
from citebus.contracts.parties import find_parties
from citebus.services.scan.finding import findings
from citebus.services.scan.model import shipped_model
from citebus.services.scan.negation import contradicts, denies
from citebus.services.scan.segments import LONGEST_CLAUSE, Segments
from citebus.services.scan.values import notice_period, renewal_term
from citebus.v1.endpoints_pb2 import RunDocument
from tests.support.portfolio import contract

PIECES = ["Term.", " ", "\n", "\n\n", "(a) one;", "12", "🧾", "x" * 700, "between A Ltd and", " shall pay. ", "\u200b"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_cut_into_ordered_spans(text):
    segments = Segments(text)
    edges = [edge for each in segments.sentences for edge in (each.start, each.end)]
    assert edges == sorted(edges)
    for index in range(len(segments.sentences)):
        around = segments.clause(index)
        assert segments.sentence(index).strip()
        assert index in around
        assert segments.sentences[around[-1]].end - segments.sentences[around[0]].start <= LONGEST_CLAUSE
    _, start, end = find_parties(text)
    assert 0 <= start <= end <= len(text)


def test_a_sentence_goes_on_over_a_page_break():
    segments = Segments("The liability of the Supplier under this Agreement shall\n\n- 7 -\n\nnot exceed the fees.")
    assert len(segments.sentences) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GOVERNED BY THE LAWS OF THE STATE OF WEST VIRGINIA", "West Virginia"),
        ("The courts of Paris, France hear disputes. This Agreement is governed by Swiss law.", "Switzerland"),
        ("governed by the laws of the United States and of the State of Texas", "Texas"),
        ("The English text prevails, and the laws of Japan govern it.", "Japan"),
        ("construed under the laws of the People’s Republic of China", "China"),
        ("governed by the laws of England", "England and Wales"),
        ("governed by the laws of the state in which the restaurant stands", ""),
    ],
)
def test_the_governing_law_is_told_from_other_places(text, expected):
    assert governing_law(text) == expected


def test_a_list_names_a_place_in_any_of_its_ways():
    assert [is_among("New York", [each]) for each in ("state of new york", "US", "York", "Canada")] == [1, 1, 0, 0]


def test_the_notice_and_the_renewal_are_told_from_the_first_term():
    text = (
        "After an initial term of three (3) years it renews for two-year periods, unless notice is given "
        "not more than 180 days and not less than ninety (90) days before a period ends."
    )
    assert (str(renewal_term(text)), str(notice_period(text))) == ("2 years", "90 days")


@pytest.mark.parametrize(
    ("clause_type", "denial", "clause"),
    [
        ("cap_on_liability", "Its liability shall not be limited.", "Its liability shall be limited to $5."),
        (
            "cap_on_liability",
            "Nothing here limits liability.",
            "Liability, including but not limited to fees, shall not exceed $5.",
        ),
        ("exclusivity", "The appointment is non-exclusive.", "The appointment is exclusive."),
        ("renewal_term", "It shall not automatically renew.", "It shall not renew unless both agree."),
        ("non_compete", "Nothing prevents the Agent from competing.", "The Agent shall not compete."),
        ("anti_assignment", "Vendor may assign it without consent.", "Neither party may assign it without consent."),
        (
            "termination_for_convenience",
            "Buyer may not terminate for convenience.",
            "Buyer may terminate for convenience.",
        ),
        ("insurance", "Vendor is not required to hold insurance.", "Vendor shall maintain insurance."),
    ],
)
def test_a_denial_is_no_clause(clause_type, denial, clause):
    assert (denies(clause_type, denial), denies(clause_type, clause)) == (True, False)


def test_a_sentence_that_turns_the_examples_round_is_none_of_them():
    duty, ban = ["The Supplier shall indemnify the Customer."], ["The Recipient shall not copy the samples."]
    assert contradicts("The Supplier has no obligation to indemnify the Customer.", duty)
    assert contradicts("The Recipient may copy the samples.", ban)
    assert not contradicts("The Supplier shall indemnify the Customer, including but not limited to fees.", duty)
    assert not contradicts("The Recipient must never copy any sample.", ban)


@pytest.mark.parametrize(
    "text", ["April 3, 2025", "the third day of April, 2025", "3rd Apr. 2025", "2025-04-03", "4/3/25", "03.04.2025"]
)
def test_a_date_is_read_in_its_usual_spellings(text):
    assert [str(each.value) for each in dates(f"made on {text} by us", day_first=False)] == ["2025-04-03"]


@pytest.mark.parametrize(
    "opening",
    [
        'by and between Alder Works, Inc., a Delaware corporation ("Alder"), and Birch and Sons Ltd ("Birch").',
        "PARTIES\n\n(1) Alder Works, Inc. of 1 High Street (Alder)\n\n(2) Birch and Sons Ltd of Leeds\n\nBACKGROUND",
    ],
)
def test_the_parties_are_found(opening):
    assert find_parties(opening)[0] == ["Alder Works, Inc.", "Birch and Sons Ltd"]


def test_a_heading_is_told_from_a_short_clause():
    segments = Segments(
        "6. Liability and insurance\n\nLiability is unlimited.\n\nExpiry: 1 May 2030\n\nARTICLE IV\nTERM."
    )
    assert [segments.is_heading(index) for index in range(4)] == [True, False, False, True]


@pytest.mark.parametrize(
    ("sentence", "clause_type"),
    [
        (
            "Either party may terminate this Agreement if the other is in material breach.",
            "termination_for_convenience",
        ),
        ("A party may terminate this Agreement by written notice upon a default.", "termination_for_convenience"),
        ("This Agreement starts on its date and continues for an initial term of two (2) years.", "renewal_term"),
        ("The Customer shall pay a sponsorship fee of $90,000 a year.", "liquidated_damages"),
    ],
)
def test_a_short_contracts_nearest_sentence_is_not_taken_for_a_clause_that_it_lacks(sentence, clause_type):
    segments = Segments(text := contract("Supply Agreement", "Zedmoor Ltd", sentence))
    found = findings(RunDocument(text=text), segments, shipped_model().candidates(segments), known_types()).found
    assert not found[clause_type]
