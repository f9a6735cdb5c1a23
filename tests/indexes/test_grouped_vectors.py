import threading
from contextlib import closing

import numpy as np
import pytest

from citebus.filtering.parser import parse_stored_filter
from citebus.formats import metadata
from citebus.services.dense import scanning
from citebus.services.dense.index import VectorIndex
from citebus.services.dense.stored import Writer
from citebus.services.dense.vectors import ModelId
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexWrite
from citebus.v1.node_pb2 import Scope

MODEL, COUNT = ModelId("model", "digest", 64), 4000
EVERYTHING = Scope(connection_ids=["c"])


def write_of(number):
    labels = IndexLabels(metadata=metadata.pack({"group": number % 100}), revision=1)
    return IndexWrite(
        connection_id="c", document_id=f"d{number}", version_id=str(number), labels=labels, entries=[IndexEntry()]
    )


@pytest.fixture
def vectors():
    chance = np.random.default_rng(0)
    topics = chance.normal(size=(40, 64))
    made = topics[chance.integers(40, size=COUNT)] + chance.normal(scale=0.5, size=(COUNT, 64))
    return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture
def index(tmp_path, monkeypatch, vectors):
    monkeypatch.setattr(scanning, "ALWAYS_SCANNED", 100)
    monkeypatch.setattr(scanning, "SCANNED_PER_ROOT", 8)
    with closing(VectorIndex(tmp_path, MODEL)) as opened:
        opened.write([write_of(number) for number in range(COUNT)], vectors)
        opened.wait_for_grouping()
        assert opened._copies.grouped.ntotal == COUNT
        yield opened


def found(index, query, scope=EVERYTHING, limit=10):
    [ranking] = index.search(query[None], scope, limit)
    return [int(match.ref.version_id) for match in ranking.matches]


@pytest.mark.parametrize(("condition", "kept"), [("", np.arange(COUNT)), ("group == 7", np.arange(7, COUNT, 100))])
def test_scanning_only_some_groups_finds_the_nearest(index, vectors, condition, kept):
    scope = Scope(connection_ids=["c"], filter=parse_stored_filter(condition) if condition else None)
    shares = []
    for query in vectors[:50]:
        nearest = kept[np.argsort(-vectors[kept] @ query)[:10]]
        shares.append(len(set(nearest) & set(found(index, query, scope))) / 10)
    assert np.mean(shares) >= 0.97


def test_every_score_is_near_its_cosine(index, vectors):
    [ranking] = index.search(vectors[:1], EVERYTHING, 100)
    cosines = [vectors[int(match.ref.version_id)] @ vectors[0] for match in ranking.matches]
    scores = [match.score for match in ranking.matches]
    assert scores[:10] == pytest.approx(cosines[:10], abs=0.001)
    assert scores == pytest.approx(cosines, abs=0.01)


def test_a_change_after_the_grouping_holds_at_once(index, vectors):
    index.remove("5")
    assert 5 not in found(index, vectors[5])
    index.write([write_of(COUNT)], vectors[5:6])
    assert found(index, vectors[5])[0] == COUNT


def test_a_search_does_not_wait_for_a_write(index, vectors, monkeypatch):
    began, may_end, add = threading.Event(), threading.Event(), Writer.add

    def add_slowly(*arguments):
        began.set()
        may_end.wait()
        return add(*arguments)

    monkeypatch.setattr(Writer, "add", add_slowly)
    writing = threading.Thread(target=index.write, args=[[write_of(COUNT)], vectors[:1]])
    writing.start()
    began.wait()
    try:
        assert found(index, vectors[9])[0] == 9
    finally:
        may_end.set()
        writing.join()
