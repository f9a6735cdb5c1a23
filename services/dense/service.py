"""Embeds text, and searches by meaning. Owns the vector index."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from citebus.bus.endpoints import DENSE_INDEX, EMBED
from citebus.indexes.folders import Folder
from citebus.indexes.generations import SPARE_MATCHES, Generations, Store
from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.models.loading import load_embedder
from citebus.models.scripts import can_read
from citebus.runtime.extras import needing
from citebus.text.passages import labelled
from citebus.v1.artifacts_pb2 import Matches, Queries, Ranking
from citebus.v1.endpoints_pb2 import Embeddings, EmbedRequest, IndexWrites
from citebus.v1.settings_pb2 import DenseSettings

from .index import EmbeddedVectors, VectorIndex
from .vectors import WHAT, Embedders, ModelId, VectorSearch


@dataclass
class Dense:
    embedders: Embedders
    indexes: Generations[VectorSearch]

    async def embed(self, request: EmbedRequest) -> Embeddings:
        embedder = self.embedders.current
        values = (await embedder.embed(request.texts, request.priority)).astype("<f4").tobytes()
        return Embeddings(dimensions=embedder.dimensions, values=values, model_digest=embedder.digest)

    async def write(self, batch: IndexWrites) -> None:
        requests = batch.writes
        index = await self.indexes.get(requests[0].generation)
        texts = [labelled(each.title, entry.section, entry.text) for each in requests for entry in each.entries]
        vectors = await (await self.embedders.of(index.model)).embed(texts, requests[0].priority)
        await index.write(requests, vectors)


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Dense]:
    settings = host.settings
    embedder = await asyncio.to_thread(load_embedder, settings.models)
    model, stores = ModelId(embedder.name, embedder.digest, embedder.dimensions), list[Store[VectorSearch]]()
    folder = Folder(
        settings.data_dir / "indexes" / "dense", WHAT, lambda path: EmbeddedVectors(VectorIndex(path, model))
    )
    async with AsyncExitStack() as stack:
        if settings.weaviate.url:
            with needing("weaviate"):
                from .weaviate_index import open_weaviate
            stores.append(await stack.enter_async_context(open_weaviate(settings.weaviate, model)))
        if not settings.weaviate.is_target or await folder.numbers():
            stores.insert(settings.weaviate.is_target, await stack.enter_async_context(folder.owned("Weaviate")))
        indexes = await Generations(host, WHAT, stores).start()
        yield Dense(Embedders(embedder, settings.models), indexes)


service = Service("dense", setup)
service.endpoint(EMBED, Dense.embed)
service.endpoint(DENSE_INDEX.write, Dense.write)
service.endpoint(DENSE_INDEX.create, lambda dense, request: dense.indexes.create(request))
service.endpoint(DENSE_INDEX.relabel, lambda dense, request: dense.indexes.relabel(request))
service.endpoint(DENSE_INDEX.remove, lambda dense, request: dense.indexes.remove(request))
service.endpoint(DENSE_INDEX.count, lambda dense, request: dense.indexes.count(request))
service.endpoint(DENSE_INDEX.switch, lambda dense, request: dense.indexes.switch(request))


@service.node(Stage.RETRIEVAL, recovery=Recovery.SKIP)
async def search(queries: Queries, settings: DenseSettings, context: Context, dense: Dense) -> Matches:
    """Finds the chunks nearest in meaning to each semantic query. The score is a cosine."""
    if not context.run.generation or not queries.semantic:
        return Matches(leg="dense")
    index = await dense.indexes.get(context.run.generation)
    embedder = await dense.embedders.of(index.model)
    if embedder is not dense.embedders.current:
        context.warn(f"The vector index goes on with the model {embedder.name} until `citebus reindex` has ended.")
    limit = settings.candidates + SPARE_MATCHES
    rankings = await index.search(await embedder.embed(queries.semantic), context.run.scope, limit)
    if settings.HasField("threshold"):
        rankings = [Ranking(matches=[m for m in each.matches if m.score >= settings.threshold]) for each in rankings]
    guessed = not await can_read(embedder.name, queries.semantic[0])
    if guessed:
        context.warn("The embedding model cannot read this script, so only matches of the same words are reliable.")
    return Matches(leg="dense", rankings=rankings, guessed=guessed)
