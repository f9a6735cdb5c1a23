import json
import operator
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.errors import InvalidInputError
from citebus.filters import matches
from citebus.gateway.filter_parser import parse_filter
from citebus.metadata import pack
from citebus.services.dense.index import VectorIndex
from citebus.services.sparse.index import KeywordIndex
from citebus.settings import Limits
from citebus.tasks import background
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexWrite
from citebus.v1.node_pb2 import Scope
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
        ("year = 1", "character 6: '= 1'"),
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


@pytest.mark.parametrize("key", ["notes", "not.yet", "whereabouts", "order", "in", "größe", "true"])
def test_a_key_may_look_like_a_keyword(key):
    assert holds(f"{key} == 1 and {key} in [1]", {key: 1})


async def test_the_deepest_filter_crosses_the_bus(library):
    response = await library.client.search(
        "notice", filter="a == 1 OR b != 1 AND NOT " * 32 + "a == 1 OR b != 1 AND c != 1"
    )
    assert not response.partial


KEYS = st.sampled_from(["a", "b.c", "d e"])
VALUES = st.sampled_from([-1.5, 0, 1, 2020, True, False, "", "1", "a", "B", "é", "it's", "1-1", "1-12", "\\"])
SIGNS = {"==": operator.eq, "!=": operator.ne, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def written(value):
    return json.dumps(value, ensure_ascii=False)


def rank(metadata, key, constant):
    """Puts a missing value, or one of another type, below every constant."""
    kinds = [float if type(value) is int else type(value) for value in (metadata.get(key), constant)]
    return (1, metadata[key]) if kinds[0] is kinds[1] else (0,)


def comparison(key, sign, constant):
    return f"{written(key)} {sign} {written(constant)}", lambda m: SIGNS[sign](rank(m, key, constant), (1, constant))


def listed(key, word, constants):
    def test(metadata):
        return any(rank(metadata, key, each) == (1, each) for each in constants) == (word == "IN")

    return f"{written(key)} {word} {written(constants)}", test


def joined(word, parts):
    combine = {"AND": all, "OR": any}[word]
    return f" {word} ".join(f"({text})" for text, _ in parts), lambda m: combine(test(m) for _, test in parts)


# A filter's text, and its meaning as the manual gives it, worked out apart from the product's evaluator.
FILTERS = st.recursive(
    st.builds(comparison, KEYS, st.sampled_from(sorted(SIGNS)), VALUES)
    | st.builds(listed, KEYS, st.sampled_from(["IN", "NIN"]), st.lists(VALUES, min_size=1, max_size=3))
    | KEYS.map(lambda key: (f"{written(key)} IS NULL", lambda m: key not in m)),
    lambda inner: (
        inner.map(lambda part: (f"NOT {part[0]}", lambda m: not part[1](m)))
        | st.builds(joined, st.sampled_from(["AND", "OR"]), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=5,
)


@settings(max_examples=25)
@given(st.lists(st.dictionaries(KEYS, VALUES), min_size=4, max_size=8), st.lists(FILTERS, min_size=8, max_size=8))
def test_each_index_finds_exactly_the_documents_that_match(tmp_path_factory, documents, filters):
    vector = np.ones((1, 4), np.float32) / 2
    model = SimpleNamespace(name="model", digest="1", dimensions=4)
    with (
        closing(VectorIndex(tmp_path_factory.mktemp("dense"), model)) as dense,
        closing(KeywordIndex(tmp_path_factory.mktemp("sparse"))) as sparse,
    ):
        for number, metadata in enumerate(documents):
            labels = IndexLabels(metadata=pack(metadata), revision=int(bool(metadata)))
            entries = [IndexEntry(text="rent")]
            write = IndexWrite(connection_id="c", version_id=str(number), entries=entries, labels=labels)
            dense.write(write, vector)
            sparse.write(write)
        for source, meaning in filters:
            expected = {str(number) for number, metadata in enumerate(documents) if meaning(metadata)}
            assert {str(number) for number, metadata in enumerate(documents) if holds(source, metadata)} == expected
            scope = Scope(connection_ids=["c"], filter=parse_filter(source, Limits()))
            for [ranking] in dense.search(vector, scope, 99), sparse.search(["rent"], scope, 99):
                assert {match.ref.version_id for match in ranking.matches} == expected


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
