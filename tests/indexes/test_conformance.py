"""What every index must do, embedded or a server."""

import itertools
import json
from contextlib import AsyncExitStack
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.errors import CitebusError, SetupError
from citebus.filtering.parser import parse_filter
from citebus.formats.metadata import pack
from citebus.indexes.folders import Folder
from citebus.services.dense.index import EmbeddedVectors, VectorIndex
from citebus.services.dense.vectors import ModelId
from citebus.services.sparse.index import EmbeddedKeywords, KeywordIndex
from citebus.settings import Limits, OpenSearchSettings, Settings, WeaviateSettings
from citebus.system.services import load_service
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexRelabel, IndexWrite
from citebus.v1.node_pb2 import Scope
from tests.support.filters import FILTERS, KEYS, VALUES

MODEL = ModelId("model", "1", 64)
WEAVIATE, OPENSEARCH = (pytest.param(name, marks=pytest.mark.servers) for name in ("weaviate", "opensearch"))
VECTORS, KEYWORDS = ["embedded vectors", WEAVIATE], ["embedded keywords", OPENSEARCH]
everywhere = pytest.mark.parametrize("subject", VECTORS + KEYWORDS, indirect=True)


def unit(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, MODEL.dimensions)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Subject:
    """Generation 1 of a store. Unless a test says otherwise, every chunk matches the one query."""

    def __init__(self, open_store, has_vectors):
        self._open_store, self._has_vectors, self._stack = open_store, has_vectors, AsyncExitStack()

    async def restart(self):
        await self._stack.aclose()
        self.store = await self._stack.enter_async_context(self._open_store())
        if not await self.store.numbers():
            await self.store.create(1)
        self.index = await self.store.open(1)

    async def write(self, version, count=1, connection="c", metadata=None, revision=1, texts=None, title=""):
        entries = [IndexEntry(ordinal=n, text=text) for n, text in enumerate(texts or ["rent"] * count)]
        labels = IndexLabels(metadata=pack(metadata or {}), revision=revision if metadata else 0)
        request = IndexWrite(
            connection_id=connection,
            document_id=f"of {version}",
            version_id=version,
            title=title,
            entries=entries,
            labels=labels,
        )
        if self._has_vectors:
            await self.index.write([request], unit(len(entries)))
        else:
            await self.index.write(request)

    async def found(self, condition="", limit=99, connections=("c",), documents=()):
        scope = Scope(
            connection_ids=connections,
            document_ids=documents,
            filter=parse_filter(condition, Limits()) if condition else None,
        )
        [ranking] = await self.index.search(unit(1) if self._has_vectors else ["rent"], scope, limit)
        return sorted(match.ref.version_id for match in ranking.matches)


@pytest.fixture
def opener(request, tmp_path):
    name = request.node.callspec.params["subject"]
    if name == "weaviate":
        from citebus.services.dense.weaviate_index import open_weaviate

        server = WeaviateSettings(**request.getfixturevalue(name))
        return lambda: open_weaviate(server, MODEL)
    if name == "opensearch":
        from citebus.services.sparse.opensearch_index import open_opensearch

        server = OpenSearchSettings(**request.getfixturevalue(name))
        return lambda: open_opensearch(server)
    if name == "embedded vectors":
        return lambda: Folder(tmp_path, name, lambda path: EmbeddedVectors(VectorIndex(path, MODEL))).owned("")
    return lambda: Folder(tmp_path, name, lambda path: EmbeddedKeywords(KeywordIndex(path))).owned("")


@pytest.fixture
async def subject(request, opener):
    subject = Subject(opener, request.param in ("embedded vectors", "weaviate"))
    await subject.restart()
    yield subject
    await subject._stack.aclose()


@everywhere
async def test_a_write_can_be_repeated_is_found_at_once_and_outlives_a_restart(subject):
    assert await subject.found() == []
    for _ in range(2):
        await subject.write("v", 3)
        assert await subject.found() == ["v"] * 3
    await subject.restart()
    assert (await subject.found(), await subject.found(limit=2)) == (["v"] * 3, ["v"] * 2)


@pytest.mark.parametrize("subject", KEYWORDS, indirect=True)
async def test_a_new_keyword_index_keeps_numbers_whole_after_a_restart(subject):
    await subject.write("v", texts=["4,830", "84,300"])
    await subject.restart()
    [ranking] = await subject.index.search(["84300"], Scope(connection_ids=["c"]), 9)
    assert [match.ref.ordinal for match in ranking.matches] == [1]


@everywhere
async def test_a_scope_and_a_removal_match_whole_ids_and_an_empty_scope_nothing(subject):
    for version, connection in ("1-1", "the"), ("1-12", "the a"), ("1", "The"):
        await subject.write(version, connection=connection)
    every = "the", "the a", "The"
    assert (await subject.found(connections=["the"]), await subject.found(connections=[])) == (["1-1"], [])
    assert await subject.found(connections=every, documents=["of 1", "of 1-12"]) == ["1", "1-12"]
    for version in "1-1", "1-1", "absent":
        await subject.index.remove(version)
    assert await subject.found(connections=every) == ["1", "1-12"]


@everywhere
async def test_a_narrow_scope_or_filter_gets_its_full_limit_in_a_crowd_that_can_be_removed_whole(subject):
    await subject.write("crowd", 10_100)
    await subject.write("few", 3, connection="b", metadata={"year": 2020}, texts=["rent is only one of many words"] * 3)
    assert (
        await subject.found(limit=3, connections=["b"]) == await subject.found("year > 1", 3, ["b", "c"]) == ["few"] * 3
    )
    await subject.index.remove("crowd")
    assert await subject.found(connections=["b", "c"]) == ["few"] * 3


@everywhere
async def test_new_metadata_replaces_the_old_on_every_chunk_and_older_does_not(subject):
    await subject.write("v", 600, metadata={"a": 1, "b": 1})
    for revision, metadata in (3, {"a": 3}), (2, {"a": 2}):
        await subject.index.relabel(
            IndexRelabel(version_id="v", labels=IndexLabels(metadata=pack(metadata), revision=revision))
        )
    assert (await subject.found("a != 3 OR b IS NOT NULL"), await subject.found("a == 3", 500)) == ([], ["v"] * 500)


@everywhere
async def test_generations_are_apart_and_a_dropped_one_stays_dropped(subject):
    await subject.write("v")
    await subject.store.create(2)
    first, subject.index = subject.index, await subject.store.open(2)
    assert (await subject.store.numbers(), await subject.found()) == ({1, 2}, [])
    await subject.store.drop(1)
    subject.index = first
    with pytest.raises(CitebusError, match=r"is missing|just been replaced"):
        await subject.write("late")
    assert await subject.store.numbers() == {2}


@everywhere
async def test_each_filter_case_gives_its_result(subject):
    cases = json.loads((Path(__file__).parents[1] / "filtering" / "filter-cases.json").read_text())
    await subject.write("v", metadata=cases["metadata"])
    assert [each for each in cases["matches"] + cases["does_not_match"] if await subject.found(each)] == cases[
        "matches"
    ]


@everywhere
async def test_the_deepest_and_the_widest_filters_and_long_values_lose_no_match(subject):
    await subject.write("v", metadata={"a": 1, "long": "x" * 5000})
    await subject.write("w", metadata={"a": 2, "long": "w" * 5000})
    deep = "".join(f"({'a == 0 OR' if n % 2 else 'a < 2 AND'} " for n in range(31)) + "a == 1" + ")" * 31
    for condition in deep, f"long == '{'x' * 5000}'", f"long > '{'w' * 63}x'":
        assert await subject.found(condition) == ["v"]
    for condition in "&&".join(["a<2"] * 1600), f"long < '{'x' * 99}y'", f"long > '{'x' * 99}'":
        assert "v" in await subject.found(condition)


_connections = itertools.count()


@everywhere
@settings(max_examples=25)
@given(st.lists(st.dictionaries(KEYS, VALUES), min_size=4, max_size=8), st.lists(FILTERS, min_size=8, max_size=8))
async def test_a_random_filter_finds_exactly_the_documents_that_match(subject, documents, filters):
    connection = f"c{next(_connections)}"
    for number, metadata in enumerate(documents):
        await subject.write(f"{connection}-{number}", connection=connection, metadata=metadata)
    for source, meaning in filters:
        expected = [f"{connection}-{number}" for number, metadata in enumerate(documents) if meaning(metadata)]
        assert await subject.found(source, connections=[connection]) == expected


@pytest.mark.parametrize("subject", VECTORS, indirect=True)
async def test_a_vector_index_knows_its_model_and_finds_what_an_exact_search_does(subject):
    await subject.write("v", 2000)
    await subject.restart()
    vectors, queries = unit(2000), unit(5, seed=1)
    for query, ranking in zip(
        queries, await subject.index.search(queries, Scope(connection_ids=["c"]), 10), strict=True
    ):
        assert [match.score for match in ranking.matches] == pytest.approx(
            np.sort(vectors @ query)[::-1][:10], abs=1e-3
        )
        assert ranking.matches[0].ref.ordinal == np.argmax(vectors @ query)
    assert subject.index.model == MODEL


@pytest.mark.parametrize("subject", KEYWORDS, indirect=True)
async def test_a_keyword_index_stems_prefers_rare_words_and_reads_no_syntax(subject):
    await subject.write(
        "v", texts=["Rent is due.", "Rents of the café are terminated.", "Rent again.", "通知"], title="Acme"
    )
    many = " ".join(["terminate", *(f"w{number}" for number in range(1600))])
    queries = ["rent terminating", 'text:"CAFE" AND (-^~ {[ \\', many, "知", "zebra", "?", "acme"]
    rankings = await subject.index.search(queries, Scope(connection_ids=["c"]), 10)
    assert [len(ranking.matches) for ranking in rankings] == [3, 1, 1, 1, 0, 0, 4]
    assert [ranking.matches[0].ref.ordinal for ranking in rankings[:4]] == [1, 1, 1, 3]
    assert await subject.index.search([], Scope(connection_ids=["c"]), 10) == []


@pytest.mark.parametrize("service", ["dense", "sparse"])
async def test_an_embedded_index_has_one_owner(system, service):
    with pytest.raises(SetupError, match=r"in use by another process.*for more replicas, move it to"):
        async with load_service(service).running(Settings(data_dir=system.data_dir), system.transport):
            pass


@pytest.mark.parametrize("subject", KEYWORDS, indirect=True)
async def test_a_word_in_a_title_counts_the_same_in_any_letter_case(subject):
    await subject.write("v", texts=["Rent is due."], title="Acme lease")
    rankings = await subject.index.search(["Acme", "acme", "acme Zebra"], Scope(connection_ids=["c"]), 1)
    first, *others = (ranking.matches[0].score for ranking in rankings)
    assert others == pytest.approx([first, first], rel=1e-4)
