"""Many searches in a row, through the client."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.errors import BusyError
from citebus.v1.query_pb2 import SearchResponse

T = TypeVar("T")

PATIENCE_SECONDS = 300
# None of the measured questions, so that no cache holds an answer to one.
WARM_UPS = "What do the documents say about time?", "Which rules apply, and who decides?", "How is the work done?"


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """A key's rate limit only slows it down."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.05
    while True:
        try:
            return await call()
        except BusyError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(pause := min(pause * 2, 1))


async def timed_search(client: AsyncClient, text: str, options: Options) -> tuple[SearchResponse, float]:
    """With its milliseconds, which leave out any wait at the rate limit."""

    async def attempt() -> tuple[SearchResponse, float]:
        start = time.perf_counter()
        return await client.search(text, **options), (time.perf_counter() - start) * 1000

    return await patiently(attempt)


async def searchable(client: AsyncClient, connections: tuple[str, ...] = ()) -> dict[tuple[str, str], int]:
    """The number of chunks of each document that a search can find, by its name and connection."""

    async def listed() -> dict[tuple[str, str], int]:
        found = [each for connection in connections or [""] for each in await client.documents(connection)]
        return {(each.name, each.connection): each.chunk_count for each in found if each.version_id}

    return await patiently(listed)
