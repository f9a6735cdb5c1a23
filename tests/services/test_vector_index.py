from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from citebus.errors import SetupError
from citebus.services.dense.index import VectorIndex
from citebus.settings import Settings
from citebus.system.services import load_service
from citebus.v1.endpoints_pb2 import IndexEntry, IndexWrite
from citebus.v1.node_pb2 import Scope

MODEL = SimpleNamespace(name="model", digest="1", dimensions=64)


def test_it_finds_what_an_exact_search_does_after_a_repeated_write_and_a_restart(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2000, 64)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    request = IndexWrite(connection_id="c", version_id="v", entries=[IndexEntry(ordinal=n) for n in range(2000)])
    with closing(VectorIndex(tmp_path, MODEL)) as index:
        index.write(request, vectors)
        index.write(request, vectors)
    with closing(VectorIndex(tmp_path, MODEL)) as index:
        rankings = index.search(vectors[:5], Scope(connection_ids=["c"]), 10)
        assert not index.search(vectors[:1], Scope(), 10)[0].matches
    for query, ranking in zip(vectors[:5], rankings, strict=True):
        exact = np.sort(vectors @ query)[::-1][:10]
        assert [match.score for match in ranking.matches] == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("service", ["dense", "sparse"])
async def test_an_embedded_index_has_one_owner(system, service):
    with pytest.raises(SetupError, match="in use by another process"):
        async with load_service(service).running(Settings(data_dir=system.data_dir), system.transport):
            pass
