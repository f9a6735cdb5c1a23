"""The sentence-transformers back end."""

import asyncio
import importlib.util
import threading

import pytest

from citebus.errors import SetupError
from citebus.models.batches import Batcher
from citebus.models.loading import load_cross_encoder, load_embedder
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_BULK
from tests.support.system import running_system

HAS_TORCH = bool(importlib.util.find_spec("sentence_transformers"))
needs_torch = pytest.mark.skipif(not HAS_TORCH, reason="the extra sentence-transformers is not installed")
TORCH = ModelSettings(backend="sentence-transformers")
TEXTS = ["The rent is due monthly.", "Bees fly far."]


async def test_requests_that_wait_share_a_batch_the_urgent_go_first_and_a_failure_stays_in_its_batch():
    batches, go_on = [], threading.Event()

    def run(priority, items):
        batches.append(items)
        go_on.wait()
        return [1 / item for item in items]

    batcher = Batcher(run, 3)
    first = asyncio.create_task(batcher.map([1], 9))
    while not batches:
        await asyncio.sleep(0.01)
    bad, gone, a, b = (
        asyncio.create_task(batcher.map(*each)) for each in (([0], 9), ([7], 1), ([2, 4], 1), ([5, 10], 1))
    )
    await asyncio.sleep(0)
    gone.cancel()
    go_on.set()
    assert await asyncio.gather(first, a, b) == [[1], [0.5, 0.25], [0.2, 0.1]]
    with pytest.raises(ZeroDivisionError):
        await bad
    assert batches == [[1], [2, 4, 5], [10], [0]]


@pytest.mark.skipif(HAS_TORCH, reason="the extra sentence-transformers is installed")
def test_a_model_that_needs_the_extra_says_so(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(
        SetupError, match=r"not a plain BERT or RoBERTa model \(mpnet\)\. This needs the extra 'sentence-transformers'"
    ):
        load_embedder(ModelSettings(embedding=str(tmp_path)))


@pytest.mark.parametrize("backend", ["onnx", pytest.param("sentence-transformers", marks=needs_torch)])
async def test_queries_and_passages_get_their_prompts_which_are_part_of_the_models_identity(backend):
    plain = load_embedder(ModelSettings(backend=backend))
    prompted = load_embedder(ModelSettings(backend=backend, query_prompt="query: ", passage_prompt="passage: "))
    assert await prompted.embed(["rent"]) == pytest.approx(await plain.embed(["query: rent"]), abs=1e-5)
    assert await prompted.embed(["rent"], PRIORITY_BULK) == pytest.approx(
        await plain.embed(["passage: rent"]), abs=1e-5
    )
    assert prompted.digest != plain.digest


@needs_torch
async def test_both_back_ends_agree_so_an_index_serves_either():
    ours, theirs = load_embedder(ModelSettings()), load_embedder(TORCH)
    assert (ours.digest, ours.dimensions) == (theirs.digest, theirs.dimensions)
    assert ((await ours.embed(TEXTS)) * await theirs.embed(TEXTS)).sum(axis=1).min() > 0.98
    scores = [await load_cross_encoder(each).score("When is rent due?", TEXTS) for each in (ModelSettings(), TORCH)]
    assert scores[0] == pytest.approx(scores[1], abs=0.6)


@needs_torch
async def test_a_model_of_another_architecture_answers(tmp_path):
    async with running_system(tmp_path, models={"embedding": "sentence-transformers/all-mpnet-base-v2"}) as system:
        await system.add("lease.txt", "\n\n".join(TEXTS))
        assert system.states["dense"].embedders.current.dimensions == 768
        assert "monthly" in (await system.client.ask("When is rent due?")).answer
