"""The vector index on Weaviate: a collection for each generation."""

import asyncio
import json
import re
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlsplit

from weaviate import WeaviateAsyncClient
from weaviate.classes.config import Configure, DataType, Property, StopwordsPreset, Tokenization, VectorDistances
from weaviate.classes.data import DataObject
from weaviate.classes.init import AdditionalConfig, Auth, Proxies
from weaviate.classes.query import Filter, MetadataQuery
from weaviate.collections import CollectionAsync
from weaviate.connect import ConnectionParams, ProtocolParams
from weaviate.exceptions import InsufficientPermissionsError, WeaviateBaseError

from citebus.errors import SetupError, UnavailableError
from citebus.indexes.generations import missing
from citebus.indexes.tokens import Condition, HasAny, condition_of, tokens_of
from citebus.models.encoders import Vectors
from citebus.runtime.tasks import together
from citebus.settings import WeaviateSettings
from citebus.v1.artifacts_pb2 import ChunkRef, Match, Ranking
from citebus.v1.endpoints_pb2 import IndexLabels, IndexRelabel, IndexWrite
from citebus.v1.node_pb2 import Scope

from .vectors import WHAT, ModelId

# The client would go on trying a server that is down for a minute, while the question waits.
READ_SECONDS, WRITE_SECONDS = 8, 120
GRPC_PORT = 50051
RELABEL_BATCH = 500


@asynccontextmanager
async def open_weaviate(settings: WeaviateSettings, model: ModelId) -> AsyncIterator["Weaviate"]:
    store = Weaviate(settings, model)
    try:
        yield store
    finally:
        await store.client.close()


class Weaviate:
    def __init__(self, settings: WeaviateSettings, model: ModelId) -> None:
        self._settings = settings
        self._model = model
        self._connecting = asyncio.Lock()
        http = _address(settings.url, 0)
        grpc = _address(settings.grpc_url, 0) if settings.grpc_url else _address(settings.url, GRPC_PORT)
        self.client = WeaviateAsyncClient(
            ConnectionParams(http=http, grpc=grpc),
            auth_client_secret=Auth.api_key(settings.api_key.get_secret_value()) if settings.api_key else None,
            # The environment names the certificate authority to trust.
            additional_config=AdditionalConfig(trust_env=http.secure, proxies=Proxies()),
            # One of those checks asks a package index for newer versions.
            skip_init_checks=True,
        )

    @asynccontextmanager
    async def talking(self, seconds: float = READ_SECONDS) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds):
                async with self._connecting:
                    await self.client.connect()
                yield
        except (WeaviateBaseError, TimeoutError) as error:
            said = " ".join(str(error).split())[:200] or "it gave no reply"
            if isinstance(error, InsufficientPermissionsError) or re.search("401|OIDC|[Uu]nauth", said):
                raise SetupError("Weaviate refused the credentials (CITEBUS_WEAVIATE__API_KEY).") from None
            if re.search("could not find class|non-existing index|not present in schema", str(error)):
                raise missing(WHAT) from None
            raise UnavailableError(f"Weaviate failed (CITEBUS_WEAVIATE__URL): {said}") from None

    def _name(self, number: int | str) -> str:
        return f"{self._settings.prefix.capitalize()}_{number}"

    async def numbers(self) -> set[int]:
        async with self.talking():
            names = await self.client.collections.list_all()
        return {int(found[1]) for name in names if (found := re.fullmatch(self._name(r"(\d+)"), name))}

    async def create(self, number: int) -> None:
        # With any other tokenization, a filter would match a part of a value.
        exact: dict[str, Any] = {"tokenization": Tokenization.FIELD, "index_searchable": False}
        ids = [Property(name=name, data_type=DataType.TEXT, **exact) for name in ("connection", "document", "version")]
        counts = [Property(name=name, data_type=DataType.INT) for name in ("ordinal", "revision")]
        graph = Configure.VectorIndex.hnsw(distance_metric=VectorDistances.COSINE)
        async with self.talking(WRITE_SECONDS):
            await self.client.collections.create(
                self._name(number),
                description=json.dumps(asdict(self._model)),
                properties=[*ids, *counts, Property(name="labels", data_type=DataType.TEXT_ARRAY, **exact)],
                vector_config=Configure.Vectors.self_provided(vector_index_config=graph),
                inverted_index_config=Configure.inverted_index(
                    index_null_state=True, stopwords_preset=StopwordsPreset.NONE
                ),
                sharding_config=Configure.sharding(desired_count=self._settings.shards),
                replication_config=Configure.replication(factor=self._settings.replicas + 1),
            )

    async def open(self, number: int) -> "WeaviateIndex":
        async with self.talking():
            collection = self.client.collections.use(self._name(number))
            described = (await collection.config.get(simple=True)).description
        return WeaviateIndex(self, collection, ModelId(**json.loads(described or "")))

    async def drop(self, number: int) -> None:
        async with self.talking(WRITE_SECONDS):
            await self.client.collections.delete(self._name(number))


def _address(url: str, port: int) -> ProtocolParams:
    parts, secure = urlsplit(url), url.startswith("https:")
    return ProtocolParams(host=parts.hostname or "", port=port or parts.port or (443 if secure else 80), secure=secure)


@dataclass(frozen=True)
class WeaviateIndex:
    _server: Weaviate
    _chunks: CollectionAsync[Any, Any]
    model: ModelId

    async def write(self, requests: Sequence[IndexWrite], vectors: Vectors) -> None:
        chunks: list[dict[str, Any]] = []
        for each in requests:
            owners = {"connection": each.connection_id, "document": each.document_id, "version": each.version_id}
            shared = owners | _labels(each.labels)
            chunks += [shared | {"ordinal": entry.ordinal} for entry in each.entries]
        await self._put(list(zip(chunks, vectors.tolist(), strict=True)))

    async def _put(self, chunks: list[tuple[dict[str, Any], Any]]) -> None:
        objects = [
            DataObject(
                each, uuid.uuid5(uuid.NAMESPACE_OID, f"{each['version']}:{each['ordinal']}"), {"default": vector}
            )
            for each, vector in chunks
        ]
        async with self._server.talking(WRITE_SECONDS):
            # A server with auto-schema on would make a dropped collection again.
            if not await self._chunks.exists():
                raise missing(WHAT)
            done = await self._chunks.data.insert_many(objects)
        for failure in done.errors.values():
            raise UnavailableError(f"Weaviate refused a chunk: {failure.message[:200]}")

    async def relabel(self, request: IndexRelabel) -> None:
        older = _of(request.version_id) & Filter.by_property("revision").less_than(request.labels.revision)
        while True:
            async with self._server.talking(WRITE_SECONDS):
                found = await self._chunks.query.fetch_objects(filters=older, limit=RELABEL_BATCH, include_vector=True)
            if not found.objects:
                return
            labels = _labels(request.labels)
            await self._put([({**each.properties, **labels}, each.vector["default"]) for each in found.objects])

    async def remove(self, version_id: str) -> None:
        # One delete takes 10,000 objects at most.
        while True:
            async with self._server.talking(WRITE_SECONDS):
                done = await self._chunks.data.delete_many(_of(version_id))
            if done.failed:
                raise UnavailableError(f"Weaviate could not delete {done.failed} chunks.")
            if not done.matches:
                return

    async def count(self, version_ids: Sequence[str], revision: int) -> int:
        wanted = Filter.by_property("version").contains_any(list(version_ids))
        up_to_date = Filter.by_property("revision").greater_or_equal(revision)
        async with self._server.talking(WRITE_SECONDS):
            if not await self._chunks.exists():
                raise missing(WHAT)
            found = await self._chunks.aggregate.over_all(filters=wanted & up_to_date, total_count=True)
        return found.total_count or 0

    async def search(self, queries: Vectors, scope: Scope, limit: int) -> list[Ranking]:
        if not scope.connection_ids:
            return [Ranking() for _ in queries]
        within = [Filter.by_property("connection").contains_any(list(scope.connection_ids))]
        within += [Filter.by_property("document").contains_any(list(scope.document_ids))] if scope.document_ids else []
        within += [_filter(condition_of(scope.filter))] if scope.HasField("filter") else []

        async def nearest(query: list[float]) -> Ranking:
            found = await self._chunks.query.near_vector(
                query,
                limit=limit,
                filters=Filter.all_of(within),
                return_properties=["version", "ordinal"],
                return_metadata=MetadataQuery(distance=True),
            )
            return Ranking(matches=[_match(each.properties, each.metadata.distance or 0) for each in found.objects])

        async with self._server.talking():
            return await together(map(nearest, queries.tolist()))


def _match(chunk: Any, distance: float) -> Match:
    return Match(ref=ChunkRef(version_id=chunk["version"], ordinal=chunk["ordinal"]), score=1 - distance)


def _labels(labels: IndexLabels) -> dict[str, Any]:
    return {"labels": tokens_of(labels.metadata), "revision": labels.revision}


def _of(version_id: str) -> Any:
    return Filter.by_property("version").equal(version_id)


def _filter(condition: Condition) -> Any:
    if isinstance(condition, HasAny):
        labels = Filter.by_property("labels")
        return (labels.contains_none if condition.negated else labels.contains_any)(list(condition.tokens))
    return (Filter.all_of if condition.all_hold else Filter.any_of)([_filter(part) for part in condition.parts])
