"""The keyword index on OpenSearch: an index for each generation."""

import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

from opensearchpy import AsyncOpenSearch, TransportError

from citebus.errors import SetupError, UnavailableError
from citebus.indexes.generations import missing
from citebus.indexes.tokens import Condition, HasAny, condition_of, tokens_of
from citebus.settings import OpenSearchSettings
from citebus.v1.artifacts_pb2 import ChunkRef, Match, Ranking
from citebus.v1.endpoints_pb2 import IndexLabels, IndexRelabel, IndexWrite
from citebus.v1.node_pb2 import Scope

from .keywords import FIELDS, OWNERS, SECTION_WEIGHT, TITLE_WEIGHT, WHAT, Wording, weight_of

READ_SECONDS, WRITE_SECONDS = 8, 120
# Each takes three of a query's 1,024 clauses, and a filter needs the rest.
MOST_WORDS = 230

Json = dict[str, Any]
_MAPPINGS = {
    "_meta": {"wording": Wording.CURRENT.value},
    "dynamic": "strict",
    "properties": {
        **{name: {"type": "keyword"} for name in OWNERS},
        **{name: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"} for name in FIELDS},
        "labels": {"type": "keyword", "doc_values": False},
        "revision": {"type": "long"},
    },
}


@asynccontextmanager
async def open_opensearch(settings: OpenSearchSettings) -> AsyncIterator["OpenSearch"]:
    # It would log each failure, which is raised anyway, with the request's body.
    logging.getLogger("opensearch").setLevel(logging.CRITICAL)
    async with AsyncOpenSearch(
        settings.url,
        http_auth=(settings.user, settings.password.get_secret_value()) if settings.password else None,
        ca_certs=settings.ca_file and str(settings.ca_file),
        timeout=WRITE_SECONDS,
        max_retries=1,
        # Each chunk of a batch repeats its labels.
        http_compress=True,
    ) as client:
        yield OpenSearch(client, settings)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except TransportError as error:
        if error.status_code == 401:
            raise SetupError("OpenSearch refused the credentials (CITEBUS_OPENSEARCH__USER and __PASSWORD).") from None
        if error.status_code == 403 and "block" not in str(error.error):
            raise SetupError("OpenSearch does not let this user do that (CITEBUS_OPENSEARCH__USER).") from None
        raise _failure(str(error.error)) from None


def _failure(kind: str) -> SetupError | UnavailableError:
    if kind == "index_not_found_exception":
        return missing(WHAT)
    if kind.endswith("block_exception"):
        return UnavailableError("OpenSearch has blocked writes, as it does when its disk is nearly full.")
    return UnavailableError(f"OpenSearch failed (CITEBUS_OPENSEARCH__URL): {kind[:200]}")


@dataclass(frozen=True)
class OpenSearch:
    _client: AsyncOpenSearch
    _settings: OpenSearchSettings

    def _alias(self, number: int | str) -> str:
        return f"{self._settings.prefix}-{number}"

    async def numbers(self) -> set[int]:
        with _translated():
            names = await self._client.indices.get_alias(index=self._alias("*"), request_timeout=READ_SECONDS)
        return {int(found[1]) for name in names if (found := re.fullmatch(self._alias(r"(\d+)-chunks"), name))}

    async def create(self, number: int) -> None:
        """Writes go to the alias and insist on it, so that a late one can't make a dropped index again."""
        copies = {"number_of_shards": self._settings.shards, "number_of_replicas": self._settings.replicas}
        body = {"settings": copies, "mappings": _MAPPINGS, "aliases": {self._alias(number): {}}}
        with _translated():
            await self._client.indices.create(index=self._alias(f"{number}-chunks"), body=body)

    async def open(self, number: int) -> "OpenSearchIndex":
        name = self._alias(f"{number}-chunks")
        with _translated():
            found = await self._client.indices.get_mapping(index=name, request_timeout=READ_SECONDS)
        wording = found[name]["mappings"].get("_meta", {}).get("wording", Wording.SPLIT_NUMBERS)
        return OpenSearchIndex(self._client, self._alias(number), Wording(wording))

    async def drop(self, number: int) -> None:
        with _translated():
            await self._client.indices.delete(index=self._alias(f"{number}-chunks"), ignore_unavailable=True)


@dataclass(frozen=True)
class OpenSearchIndex:
    _client: AsyncOpenSearch
    _alias: str
    wording: Wording

    async def write(self, *requests: IndexWrite) -> None:
        lines: list[Json] = []
        for request in requests:
            labels = _labels(request.labels)
            for entry in request.entries:
                lines.append({"index": {"_id": f"{request.version_id}:{entry.ordinal}"}})
                lines.append(self.wording.fields_of(request, entry) | labels)
        with _translated():
            done = await self._client.bulk(index=self._alias, body=lines, require_alias=True, refresh=True)
        for item in done["items"]:
            if error := item["index"].get("error"):
                raise _failure(error["type"])

    async def relabel(self, request: IndexRelabel) -> None:
        older = [{"term": {"version_id": request.version_id}}, {"range": {"revision": {"lt": request.labels.revision}}}]
        script = {"source": "ctx._source.putAll(params.new)", "params": {"new": _labels(request.labels)}}
        await self._by_query(self._client.update_by_query, {"query": {"bool": {"filter": older}}, "script": script})

    async def remove(self, version_id: str) -> None:
        await self._by_query(self._client.delete_by_query, {"query": {"term": {"version_id": version_id}}})

    async def count(self, version_ids: Sequence[str], revision: int) -> int:
        wanted = [{"terms": {"version_id": list(version_ids)}}, {"range": {"revision": {"gte": revision}}}]
        with _translated():
            found = await self._client.count(index=self._alias, body={"query": {"bool": {"filter": wanted}}})
        if found["_shards"]["successful"] < found["_shards"]["total"]:
            raise _failure("not every shard answered")
        return int(found["count"])

    async def _by_query(self, change: Callable[..., Awaitable[Json]], body: Json) -> None:
        with _translated():
            # A write whose reply was lost may not have been refreshed.
            await self._client.indices.refresh(index=self._alias)
            done = await change(index=self._alias, body=body, refresh=True, conflicts="proceed")
        if done["failures"] or done["version_conflicts"] or done["timed_out"]:
            raise _failure("not every chunk was changed")

    async def search(self, queries: Sequence[str], scope: Scope, limit: int) -> list[Ranking]:
        within: list[Json] = [{"terms": {"connection_id": list(scope.connection_ids)}}]
        within += [{"terms": {"document_id": list(scope.document_ids)}}] if scope.document_ids else []
        within += [_filter(condition_of(scope.filter))] if scope.HasField("filter") else []
        lines: list[Json] = []
        for query in queries:
            words = [_word(each) for each in self.wording.words_of(query)][:MOST_WORDS] or [{"match_none": {}}]
            matching = {"bool": {"should": words, "minimum_should_match": 1, "filter": within}}
            lines += {}, {"query": matching, "size": limit, "_source": False, "track_total_hits": False}
        if not lines:
            return []
        with _translated():
            found = await self._client.msearch(index=self._alias, body=lines, request_timeout=READ_SECONDS)
        return [_ranking(response) for response in found["responses"]]


def _ranking(response: Json) -> Ranking:
    if "error" in response:
        raise _failure(response["error"]["type"])
    if response["_shards"]["successful"] < response["_shards"]["total"] or response["timed_out"]:
        raise _failure("not every shard answered")
    named = ((hit["_id"].rpartition(":"), hit["_score"]) for hit in response["hits"]["hits"])
    return Ranking(
        matches=[Match(ref=ChunkRef(version_id=v, ordinal=int(n)), score=score) for (v, _, n), score in named]
    )


def _word(word: str) -> Json:
    def found_in(field: str, weight: float) -> Json:
        return {"term": {field: {"value": word, "boost": weight * weight_of(word)}}}

    in_chunk = {"bool": {"should": [found_in("section", SECTION_WEIGHT), found_in("text", 1)]}}
    return {"dis_max": {"queries": [found_in("title", TITLE_WEIGHT), in_chunk]}}


def _labels(labels: IndexLabels) -> Json:
    return {"labels": tokens_of(labels.metadata), "revision": labels.revision}


def _filter(condition: Condition) -> Json:
    if isinstance(condition, HasAny):
        test = {"terms": {"labels": condition.tokens}}
        return {"bool": {"must_not": test}} if condition.negated else test
    return {"bool": {"filter" if condition.all_hold else "should": [_filter(part) for part in condition.parts]}}
