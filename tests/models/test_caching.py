import numpy as np
import pytest

from citebus.models.caching import CachedEmbedder, CachedScorer
from citebus.models.encoders import CrossEncoder, Embedder
from citebus.models.loading import load_cross_encoder, load_embedder
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_BULK, PRIORITY_UPLOAD


@pytest.fixture
def read(monkeypatch):
    """What the real models are given."""
    seen = []
    for kind, name in (Embedder, "_embed"), (CrossEncoder, "_score"):
        monkeypatch.setattr(
            kind, name, lambda self, item, run=getattr(kind, name): seen.append(item) or run(self, item)
        )
    return seen


async def test_a_text_is_embedded_once_and_gives_the_same_vector(read):
    model = load_embedder(ModelSettings())
    first = await model.embed(["rent", "term", "rent"], PRIORITY_UPLOAD)
    again = await model.embed(["notice", "term"], PRIORITY_BULK)
    assert sorted(read) == ["notice", "rent", "term"]
    assert np.array_equal(first[[0, 1]], [first[2], again[1]])


async def test_a_query_is_not_taken_for_a_passage_of_the_same_words():
    plain = Embedder(ModelSettings(query_prompt="query: "))
    cached = CachedEmbedder(plain, 10)
    await cached.embed(["rent"], PRIORITY_BULK)
    assert np.array_equal(await cached.embed(["rent"]), await plain.embed(["rent"]))


async def test_pairs_that_read_alike_when_joined_stay_apart_in_a_cache_smaller_than_the_batch():
    plain = CrossEncoder(ModelSettings())
    cached, pairs = CachedScorer(plain, 2), [("when is", " rent due"), ("when", " is rent due"), ("a", "b"), ("c", "d")]
    for _ in range(2):
        assert await cached.score_pairs(pairs) == await plain.score_pairs(pairs)


@pytest.mark.parametrize(("entries", "runs"), [(10, 1), (0, 2)])
async def test_the_cache_can_be_switched_off(read, entries, runs):
    model = load_cross_encoder(ModelSettings(cache_entries=entries))
    for _ in range(2):
        await model.score("When is rent due?", ["Rent is due monthly."])
    assert len(read) == runs
