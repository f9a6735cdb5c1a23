"""Searches by words, with BM25. Owns the keyword index."""

import asyncio
from contextlib import AbstractAsyncContextManager

from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.kit.endpoints import SPARSE_INDEX
from citebus.kit.indexes import SPARE_MATCHES, Generations
from citebus.v1.artifacts_pb2 import Matches, Queries
from citebus.v1.endpoints_pb2 import IndexWrite
from citebus.v1.settings_pb2 import SparseSettings

from .index import KeywordIndex

Indexes = Generations[KeywordIndex]


def setup(host: Host) -> AbstractAsyncContextManager[Indexes]:
    return Generations(host.settings.data_dir / "indexes" / "sparse", "keyword index", KeywordIndex).owned()


async def write(indexes: Indexes, request: IndexWrite) -> None:
    await asyncio.to_thread(indexes[request.generation].write, request)


service = Service("sparse", setup)
service.endpoint(SPARSE_INDEX.write, write)
service.endpoint(SPARSE_INDEX.create, Generations.create)
service.endpoint(SPARSE_INDEX.relabel, Generations.relabel)
service.endpoint(SPARSE_INDEX.remove, Generations.remove)
service.endpoint(SPARSE_INDEX.switch, Generations.switch)


@service.node(Stage.RETRIEVAL, recovery=Recovery.SKIP)
async def search(queries: Queries, settings: SparseSettings, context: Context, indexes: Indexes) -> Matches:
    """Finds the chunks that share the most telling words with each keyword query. The score is BM25."""
    if not context.run.generation:
        return Matches(leg="sparse")
    index, limit = indexes[context.run.generation], settings.candidates + SPARE_MATCHES
    rankings = await asyncio.to_thread(index.search, queries.keyword, context.run.scope, limit)
    return Matches(leg="sparse", rankings=rankings)
