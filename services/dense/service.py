"""Embeds text, and searches by meaning. Owns the vector index."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.kit.endpoints import DENSE_INDEX, EMBED
from citebus.kit.indexes import SPARE_MATCHES, Generations
from citebus.models.encoders import Embedder
from citebus.text.passages import labelled
from citebus.v1.artifacts_pb2 import Matches, Queries, Ranking
from citebus.v1.endpoints_pb2 import Embeddings, EmbedRequest, IndexWrite
from citebus.v1.settings_pb2 import DenseSettings

from .index import VectorIndex


@dataclass
class Dense:
    embedder: Embedder
    indexes: Generations[VectorIndex]

    def index(self, generation: int) -> VectorIndex:
        index = self.indexes[generation]
        index.check_model()
        return index

    async def embed(self, request: EmbedRequest) -> Embeddings:
        vectors = await self.embedder.embed(request.texts, request.priority)
        return Embeddings(dimensions=self.embedder.dimensions, values=vectors.astype("<f4").tobytes())

    async def write(self, request: IndexWrite) -> None:
        index = self.index(request.generation)
        texts = [labelled(request.title, entry.section, entry.text) for entry in request.entries]
        await asyncio.to_thread(index.write, request, await self.embedder.embed(texts, request.priority))


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Dense]:
    embedder = await asyncio.to_thread(Embedder, host.settings.models)
    folder = host.settings.data_dir / "indexes" / "dense"
    async with Generations(folder, "vector index", lambda path: VectorIndex(path, embedder)).owned() as indexes:
        yield Dense(embedder, indexes)


service = Service("dense", setup)
service.endpoint(EMBED, Dense.embed)
service.endpoint(DENSE_INDEX.write, Dense.write)
service.endpoint(DENSE_INDEX.create, lambda dense, request: dense.indexes.create(request))
service.endpoint(DENSE_INDEX.relabel, lambda dense, request: dense.indexes.relabel(request))
service.endpoint(DENSE_INDEX.remove, lambda dense, request: dense.indexes.remove(request))
service.endpoint(DENSE_INDEX.switch, lambda dense, request: dense.indexes.switch(request))


@service.node(Stage.RETRIEVAL, recovery=Recovery.SKIP)
async def search(queries: Queries, settings: DenseSettings, context: Context, dense: Dense) -> Matches:
    """Finds the chunks nearest in meaning to each semantic query. The score is a cosine."""
    if not context.run.generation or not queries.semantic:
        return Matches(leg="dense")
    vectors = await dense.embedder.embed(queries.semantic)
    index, limit = dense.index(context.run.generation), settings.candidates + SPARE_MATCHES
    rankings = await asyncio.to_thread(index.search, vectors, context.run.scope, limit)
    if settings.HasField("threshold"):
        rankings = [Ranking(matches=[m for m in each.matches if m.score >= settings.threshold]) for each in rankings]
    return Matches(leg="dense", rankings=rankings)
