import pytest

from citebus.services.rerank.service import pool_size
from citebus.v1.settings_pb2 import RerankSettings
from tests.support.system import ANY_NOTICE, NOTICE, states

AGREED, CLOSE = [1.0, *[0.3] * 29], [*[0.6] * 14, *[0.05] * 16]


@pytest.mark.parametrize(
    ("scores", "settings", "read"),
    [
        (AGREED, {"margin": 0.5}, 6),
        (CLOSE, {"margin": 0.5}, 14),
        (CLOSE, {"margin": 0.9}, 20),
        (AGREED, {"margin": 0.5, "pool": 4}, 4),
        (AGREED, {}, 20),
        (AGREED, {"margin": 0.5, "threshold": -5}, 20),
    ],
)
def test_the_reranker_reads_fewer_when_the_best_stand_far_ahead(scores, settings, read):
    assert pool_size(scores, RerankSettings(**settings)) == read


async def test_fast_balanced_and_thorough_read_ever_more_and_all_answer(library):
    read = {}
    for name in "fast", "balanced", "thorough":
        found = await library.client.search(ANY_NOTICE, pipeline=name, top_k=50)
        read[name] = sum("rerank" in hit.scores for hit in found.hits)
        answer = await library.client.ask(NOTICE, pipeline=name)
        assert "ninety (90) days" in answer.answer
        assert (answer.partial, states(answer)["rerank"]) == (False, "skipped" if name == "fast" else "finished")
    assert 0 == read["fast"] < read["balanced"] < read["thorough"]
