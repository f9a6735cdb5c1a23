import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citebus.errors import InvalidInputError
from citebus.filtering.matching import matches
from citebus.filtering.parser import parse_filter, parse_stored_filter
from citebus.formats.metadata import pack
from citebus.runtime.tasks import background
from citebus.settings import Limits
from tests.support.filters import FILTERS, KEYS, VALUES
from tests.support.system import eventually

CASES = json.loads(Path(__file__).with_name("filter-cases.json").read_text())


def holds(source, metadata):
    return matches(parse_filter(source, Limits()), pack(metadata))


@pytest.mark.parametrize("source", CASES["matches"] + CASES["does_not_match"])
def test_each_example_gives_its_result(source):
    assert holds(source, CASES["metadata"]) == (source in CASES["matches"])


@pytest.mark.parametrize("source", CASES["does_not_parse"])
def test_a_filter_that_does_not_parse_is_refused(source):
    with pytest.raises(InvalidInputError, match="wrong at character"):
        parse_filter(source, Limits())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("year ~ 1", "character 6: '~ 1'"),
        ("(year > 1", "character 10: it ends too early"),
        ("(" * 33 + "a == 1" + ")" * 33, "CITEBUS_LIMITS__FILTER_LEVELS"),
        ("NOT " * 2000 + "a == 1", "CITEBUS_LIMITS__FILTER_LEVELS"),
        (f"a == '{'x' * 9000}'", "CITEBUS_LIMITS__FILTER_BYTES"),
    ],
    ids=range(5),
)
def test_the_refusal_gives_the_position_or_the_limit(source, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse_filter(source, Limits())


@pytest.mark.parametrize(
    ("source", "narrow", "wide"),
    [
        (
            "NOT secret == true AND year < 2020",
            "(NOT secret == true) AND year < 2020",
            "NOT (secret == true AND year < 2020)",
        ),
        ("where not(a=1)||b=2", "where (not(a=1))||b=2", "where not((a=1)||b=2)"),
        (
            "(NOT NOT a = ')' OR b = 2) AND c = 3",
            "((NOT (NOT a = ')')) OR b = 2) AND c = 3",
            "(NOT (NOT (a = ')' OR b = 2))) AND c = 3",
        ),
        (
            "a NOT IN [1] AND NOT b IS NOT NULL OR c = 3",
            "a NOT IN [1] AND (NOT b IS NOT NULL) OR c = 3",
            "a NOT IN [1] AND NOT (b IS NOT NULL OR c = 3)",
        ),
    ],
    ids=range(4),
)
def test_a_not_whose_reach_is_unsettled_is_refused_with_both_readings_and_a_stored_one_is_wide(source, narrow, wide):
    with pytest.raises(InvalidInputError) as refusal:
        parse_filter(source, Limits())
    assert f"Write `{narrow}` or `{wide}`." in str(refusal.value)
    assert parse_stored_filter(source) == parse_filter(wide, Limits())
    assert parse_filter(narrow, Limits()).operator


@pytest.mark.parametrize("key", ["notes", "not.yet", "whereabouts", "order", "in", "größe", "true"])
def test_a_key_may_look_like_a_keyword(key):
    assert holds(f"{key} == 1 and {key} in [1]", {key: 1})


async def test_the_deepest_filter_crosses_the_bus(library):
    response = await library.client.search(
        "notice", filter="a == 1 OR b != 1 AND (" * 32 + "a == 1 OR b != 1 AND c < 1" + ")" * 32
    )
    assert not response.partial


@given(st.dictionaries(KEYS, VALUES), FILTERS)
def test_the_evaluator_gives_a_random_filter_its_meaning(metadata, condition):
    source, meaning = condition
    assert holds(source, metadata) == meaning(metadata)


async def legs(system, condition):
    hits = (await system.client.search("The rent is due", filter=condition)).hits
    return {(hit.document, leg) for hit in hits for leg in ("dense", "sparse") if leg in hit.scores}


async def test_a_narrow_filter_finds_its_document_after_a_restart_and_a_reindex(system):
    await system.add("crowd.txt", "".join(f"RENT {n}\n\nThe rent is due.\n\n" for n in range(150)))
    await system.add("lone.txt", "Bees fly far, and pay no rent at all.", metadata={"year": 2020})
    both = {("lone.txt", "dense"), ("lone.txt", "sparse")}
    await system.start("dense")
    await system.start("sparse")
    assert (await legs(system, "year == 2020"), await legs(system, "year == 1999")) == (both, set())
    await system.client.reindex()
    assert await legs(system, "year == 2020") == both


async def test_new_metadata_holds_at_once_and_reaches_the_indexes_when_it_can(system):
    await system.add("lease.txt", "The rent is due.", metadata={"signed": False})
    await system.stop("ingest")

    async def no_longer_found():
        return not await legs(system, "signed == false")

    async with background(system.add("lease.txt", "The rent is due.", metadata={"signed": True})):
        await eventually(no_longer_found)
    await system.start("ingest")
    await eventually(lambda: legs(system, "signed == true"))
