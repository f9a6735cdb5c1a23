import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.services.answer.checking import CitationChecker
from tests.support.files import chunks

RENT, DEPOSIT = "The rent is £1,900 a month.", "The deposit is returned within thirty days."
PETS = "Pets are not allowed in the flat."
PASSAGES = [*chunks("a.txt", f"{RENT} {DEPOSIT}"), *chunks("b.txt", PETS)]


def check(*pieces):
    checker = CitationChecker(PASSAGES)
    streamed = "".join(map(checker.feed, pieces)) + checker.finish()
    assert streamed == checker.answer.text
    return checker.answer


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
def test_each_sentence_ends_in_a_citation_that_holds_or_in_a_mark_that_none_does(written, shown, quotes):
    for answer in check(written), check(*written):
        assert (answer.text, answer.answered) == (shown, bool(quotes))
        assert [citation.quote for citation in answer.citations] == quotes


def test_words_are_passed_on_before_their_sentence_ends():
    checker = CitationChecker(PASSAGES)
    assert [checker.feed(piece) for piece in ("The rent", " is [", "9")] == ["The rent", " is", ""]


PARTS = [RENT, PETS, "Yes", "lions roar", " ", "\n", ". ", "[1]", "[2]", "[7]", "[0]", "[", "]", "3", ", ", '"', "("]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PARTS), max_size=14), st.lists(st.integers(0, 120), max_size=20))
def test_however_the_text_is_split_every_marker_shown_has_a_citation(parts, cuts):
    written = "".join(parts)
    answer = check(*(written[a:b] for a, b in pairwise([0, *sorted(cuts), None])))
    assert {int(n) for n in re.findall(r"\[(\d+)\]", answer.text)} == {each.number for each in answer.citations}
    assert re.findall("[A-Za-z]", answer.text.replace("[unsupported]", "")) == re.findall("[A-Za-z]", written)
