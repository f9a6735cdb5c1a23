"""What the gateway and the bus add to `balanced`, with NATS and a process for each service.

Usage: python -m bench.overhead SCIFACT FOLDER, where FOLDER is the data folder that ingestion.py left.
"""

import asyncio
import shutil
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from statistics import median
from types import SimpleNamespace

from bench.processes import held, served, timed
from bench.searching import PAUSE_SECONDS
from citebus.bus import MemoryTransport
from citebus.catalog import generations, keys, open_catalog
from citebus.client.channel import read_admin_key
from citebus.evaluation.beir import read_beir
from citebus.gateway.authoring.snapshots import Snapshots
from citebus.gateway.evidence.ledger import Ledger
from citebus.gateway.evidence.search_state import SearchState
from citebus.gateway.nodes.focus.nodes import focus
from citebus.gateway.nodes.retrieval import evidence, join
from citebus.services.dense import service as dense
from citebus.services.planner import service as planner
from citebus.services.planner.query_tools import expand_multi_query
from citebus.services.rerank import service as rerank
from citebus.services.sparse import service as sparse
from citebus.settings import Settings
from citebus.v1 import settings_pb2 as pb
from citebus.v1.artifacts_pb2 import History, Queries, Question
from citebus.v1.node_pb2 import Run

SETTINGS = {
    "dense": pb.DenseSettings,
    "sparse": pb.SparseSettings,
    "join": pb.JoinSettings,
    "rerank": pb.RerankSettings,
    "evidence": pb.EvidenceSettings,
}


@asynccontextmanager
async def handlers(data_dir):
    """Yields a search that calls the pipeline's handlers as plain functions, with its settings."""
    settings = Settings(data_dir=data_dir, models={"cache_entries": 0})
    async with AsyncExitStack() as stack:
        vectors, words, model = [
            await stack.enter_async_context(each.service.running(settings, MemoryTransport()))
            for each in (dense, sparse, rerank)
        ]
        catalog = await stack.enter_async_context(open_catalog(settings))
        caller = await catalog.read(keys.holder, read_admin_key(data_dir).encode())
        snapshot = await catalog.read(Snapshots({}).current)
        plan = snapshot.plan(pipeline := snapshot.choose("", "balanced")[1])
        of = {name: kind.FromString(plan[name].settings.value) for name, kind in SETTINGS.items()}
        context = SimpleNamespace(run=Run(generation=await catalog.read(generations.active), scope=caller.scope))

        async def search(text):
            ledger = Ledger(catalog, caller, caller.scope, "", None)
            state = SearchState(ledger, caller.scope, pipeline.limits, of["evidence"].top_k)
            question, queries = Question(text=text), Queries(semantic=[text], keyword=[text])
            about, queries = await focus(question, queries, History(), context, state)
            queries = await planner.plan(await expand_multi_query(queries))
            legs = await asyncio.gather(
                dense.search(queries, of["dense"], context, vectors),
                sparse.search(queries, of["sparse"], context, words),
            )
            candidates = await join(legs, of["join"], state)
            candidates = await rerank.cross_encoder(question, queries, about, candidates, of["rerank"], model)
            return (await evidence(candidates, of["evidence"], state)).passages

        yield search


async def main(scifact, folder):
    direct, whole = [], []
    with tempfile.TemporaryDirectory() as scratch:
        # An embedded index has one owner, so the handlers get a copy.
        async with served(folder, "cluster") as system, handlers(shutil.copytree(folder, Path(scratch, "a"))) as search:
            for question in read_beir(scifact).questions:
                seconds, found = await timed(system.client.search(question.text))
                whole.append(seconds)
                # The run is stored after its reply, and that must not slow the other side.
                await asyncio.sleep(PAUSE_SECONDS)
                seconds, passages = await timed(search(question.text))
                direct.append(seconds)
                await asyncio.sleep(PAUSE_SECONDS)
                assert [each.ref for each in passages] == [each.ref for each in found.hits], question.text
    print(f"over gRPC and NATS {median(whole) * 1000:.1f} ms; the handlers alone {median(direct) * 1000:.1f} ms")
    return held("added by the gateway and the bus", median(whole) / median(direct) - 1, at_most=0.1)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())))
