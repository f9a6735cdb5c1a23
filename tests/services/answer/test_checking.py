import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.models.entailment import Entailment
from citebus.models.loading import load_cross_encoder
from citebus.services.answer.checking import CitationChecker
from citebus.services.answer.support import Judge
from citebus.settings import ModelSettings
from tests.support.files import chunks

RENT, DEPOSIT = "The rent is £1,900 a month.", "The deposit is returned within thirty days."
PETS = "Pets are not allowed in the flat."
PASSAGES = [*chunks("a.txt", f"{RENT} {DEPOSIT}"), *chunks("b.txt", PETS)]


INDEMNITY = "The Supplier shall indemnify the Customer against all third-party claims."
CLAUSES = {
    "assignment": "The Licensee may not assign this Agreement.",
    "indemnity": INDEMNITY,
    "named": "Acme shall pay Globex a fee for each shipment.",
    "rent": "1. Rent. The Tenant shall pay a rent of £5,900 a quarter.",
    "leave": "Employees receive 25 days of paid leave a year.",
    "cap": "Liability is limited to £1,000,000. Late sums bear interest at 4% a year.",
    "mutual": "The Buyer shall notify the Seller of defects, and the Seller shall notify the Buyer of delays.",
}


@pytest.fixture(scope="module")
def judge_of():
    relevance, entailment = load_cross_encoder(ModelSettings()), Entailment(ModelSettings())
    return lambda passages: Judge(passages, relevance, entailment)


async def check(judge, *pieces):
    checker = CitationChecker(judge)
    streamed = "".join([await checker.feed(piece) for piece in pieces]) + await checker.finish()
    assert streamed == checker.answer.text
    return checker.answer


@pytest.mark.parametrize(
    ("clause", "claim", "holds"),
    [
        ("assignment", "The Licensee may assign this Agreement", False),
        ("assignment", "The Licensee is free to transfer the Agreement", False),
        ("assignment", "No, the Licensee cannot assign the Agreement", True),
        ("assignment", "Assignment by the Licensee is prohibited", True),
        ("indemnity", "The Customer shall indemnify the Supplier against all third-party claims", False),
        ("indemnity", "The Supplier is indemnified by the Customer against third-party claims", False),
        ("indemnity", "The Customer is indemnified by the Supplier against third-party claims", True),
        ("indemnity", "The supplier indemnifies the customer", True),
        ("named", "Globex pays Acme a fee for each shipment", False),
        ("named", "Acme pays a fee to Globex for each shipment", True),
        ("mutual", "The Seller must notify the Buyer of delays", True),
        ("rent", "The rent is £1", False),
        ("rent", "The rent is £5,900 a month", False),
        ("rent", "Under clause 1, the rent is £5900 a quarter", True),
        ("leave", "Employees receive twenty-five days of paid leave", True),
        ("leave", "Employees receive twenty-six days of paid leave", False),
        ("leave", "Employees receive 25 weeks of paid leave", False),
        ("cap", "Liability is limited to £1 million", True),
        ("cap", "Liability is limited to $1,000,000", False),
        ("cap", "Liability is limited to £4", False),
        ("cap", "Late sums bear interest at four per cent a year", True),
    ],
)
async def test_a_claim_keeps_its_citation_only_if_its_source_bears_it_out(judge_of, clause, claim, holds):
    passages = [each for name, text in CLAUSES.items() for each in chunks(f"{name}.txt", text)]
    for sources in passages, chunks(f"{clause}.txt", CLAUSES[clause]):
        number = 1 + [each.text for each in sources].index(CLAUSES[clause])
        answer = await check(judge_of(sources), f"{claim} [{number}].")
        assert (answer.answered, "[unsupported]" not in answer.text) == (holds, holds)


@pytest.mark.parametrize(
    ("written", "shown", "quotes"),
    [
        ("Rent is £1900 a month [1].", "Rent is £1900 a month. [1]", [RENT]),
        (
            "No pets allowed. [2] Rent is £1,900. [1]",
            "No pets allowed. [1] Rent is £1,900. [2]",
            [PETS, RENT],
        ),
        ("The deposit is returned in 30 days [7].", "The deposit is returned in 30 days. [1]", [DEPOSIT]),
        ("The rent is £1,900 [1, 2][Source 9].", "The rent is £1,900. [1]", [RENT]),
        ("The rent is £1,900 [[1]].", "The rent is £1,900. [1]", [RENT]),
        ("Lions roar [7[1] ].", "Lions roar (7 ). [unsupported]", []),
        ("The rent is £1,900.", "The rent is £1,900. [1]", [RENT]),
        ("The rent is £500 a month [1].", "The rent is £500 a month. [unsupported]", []),
        (
            "The deposit is returned in sixty days [1].",
            "The deposit is returned in sixty days. [unsupported]",
            [],
        ),
        ("The deposit is not returned [1].", "The deposit is not returned. [unsupported]", []),
        ("Parking is free for visitors [1].", "Parking is free for visitors. [unsupported]", []),
        ("Key points:\n1. Pets are not allowed [2]\n", "Key points:\n1. Pets are not allowed [1]", [PETS]),
        ("The documents don't say. [1]", "The documents don't say.", []),
        ("The rent is £1,900 [", "The rent is £1,900 [1]", [RENT]),
    ],
)
async def test_each_sentence_ends_in_a_citation_that_holds_or_in_a_mark_that_none_does(
    judge_of, written, shown, quotes
):
    for answer in await check(judge_of(PASSAGES), written), await check(judge_of(PASSAGES), *written):
        assert (answer.text, answer.answered) == (shown, bool(quotes))
        assert [citation.quote for citation in answer.citations] == quotes


async def test_words_are_passed_on_before_their_sentence_ends(judge_of):
    checker = CitationChecker(judge_of(PASSAGES))
    assert [await checker.feed(piece) for piece in ("The rent", " is [", "9")] == ["The rent", " is", ""]


PARTS = [RENT, PETS, "Yes", "lions roar", " ", "\n", ". ", "[1]", "[2]", "[7]", "[0]", "[", "]", "3", ", ", '"', "("]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=14), st.lists(st.integers(0, 120), max_size=20))
async def test_however_the_text_is_split_every_marker_shown_has_a_citation(judge_of, parts, cuts):
    written = "".join(parts)
    # The entailment model has no part in where markers go, and would make 400 cases slow.
    judge = replace(judge_of(PASSAGES), entailment=None)
    answer = await check(judge, *(written[a:b] for a, b in pairwise([0, *sorted(cuts), None])))
    assert {int(n) for n in re.findall(r"\[(\d+)\]", answer.text)} == {each.number for each in answer.citations}
    assert re.findall("[A-Za-z]", answer.text.replace("[unsupported]", "")) == re.findall("[A-Za-z]", written)
