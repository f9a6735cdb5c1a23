"""Searches by words, with BM25. Owns the keyword index."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from citebus.bus.endpoints import SPARSE_INDEX
from citebus.indexes.folders import Folder
from citebus.indexes.generations import SPARE_MATCHES, Generations, Store
from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.runtime.extras import needing
from citebus.v1.artifacts_pb2 import Matches, Queries
from citebus.v1.endpoints_pb2 import IndexCensus, IndexCount, IndexWrites
from citebus.v1.settings_pb2 import SparseSettings

from .index import EmbeddedKeywords, KeywordIndex
from .keywords import WHAT, KeywordSearch, Wording

Indexes = Generations[KeywordSearch]


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Indexes]:
    server, stores = host.settings.opensearch, list[Store[KeywordSearch]]()
    folder = Folder(
        host.settings.data_dir / "indexes" / "sparse", WHAT, lambda path: EmbeddedKeywords(KeywordIndex(path))
    )
    async with AsyncExitStack() as stack:
        if server.url:
            with needing("opensearch"):
                from .opensearch_index import open_opensearch
            stores.append(await stack.enter_async_context(open_opensearch(server)))
        if not server.is_target or await folder.numbers():
            stores.insert(server.is_target, await stack.enter_async_context(folder.owned("OpenSearch")))
        yield await Generations(host, WHAT, stores).start()


async def write(indexes: Indexes, batch: IndexWrites) -> None:
    index = await indexes.get(batch.writes[0].generation)
    await index.write(*batch.writes)


async def count(indexes: Indexes, request: IndexCensus) -> IndexCount:
    held = await indexes.count(request)
    if held.chunks:
        held.outdated = (await indexes.get(request.generation)).wording is not Wording.CURRENT
    return held


service = Service("sparse", setup)
service.endpoint(SPARSE_INDEX.write, write)
service.endpoint(SPARSE_INDEX.create, Generations.create)
service.endpoint(SPARSE_INDEX.relabel, Generations.relabel)
service.endpoint(SPARSE_INDEX.remove, Generations.remove)
service.endpoint(SPARSE_INDEX.count, count)
service.endpoint(SPARSE_INDEX.switch, Generations.switch)


@service.node(Stage.RETRIEVAL, recovery=Recovery.SKIP)
async def search(queries: Queries, settings: SparseSettings, context: Context, indexes: Indexes) -> Matches:
    """Finds the chunks that share the most telling words with each keyword query. The score is BM25."""
    if not context.run.generation:
        return Matches(leg="sparse")
    index, limit = await indexes.get(context.run.generation), settings.candidates + SPARE_MATCHES
    return Matches(leg="sparse", rankings=await index.search(queries.keyword, context.run.scope, limit))
