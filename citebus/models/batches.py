"""Runs the texts of all waiting requests through a model together, the most urgent first."""

import asyncio
import heapq
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Batcher(Generic[T, R]):
    """It never waits to fill a batch: what arrives while one runs makes up the next. A batch has one priority."""

    def __init__(self, run: Callable[[int, list[T]], Sequence[R]], size: int) -> None:
        self._run = run
        self._size = size
        self._waiting: list[tuple[int, int, T, asyncio.Future[R]]] = []
        self._arrivals = itertools.count()
        self._working: asyncio.Task[None] | None = None

    async def map(self, items: Iterable[T], priority: int) -> list[R]:
        """Cancelling this drops the items that have not started."""
        results: list[asyncio.Future[R]] = []
        for item in items:
            results.append(asyncio.get_running_loop().create_future())
            heapq.heappush(self._waiting, (priority, next(self._arrivals), item, results[-1]))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await asyncio.gather(*results)

    async def _work(self) -> None:
        while self._waiting:
            priority, batch = self._waiting[0][0], dict[asyncio.Future[R], T]()
            while self._waiting and self._waiting[0][0] == priority and len(batch) < self._size:
                *_, item, result = heapq.heappop(self._waiting)
                if not result.done():
                    batch[result] = item
            try:
                values = await asyncio.to_thread(self._run, priority, list(batch.values())) if batch else []
                for result, value in zip(batch, values, strict=True):
                    if not result.done():
                        result.set_result(value)
            except Exception as error:
                for result in batch:
                    if not result.done():
                        result.set_exception(error)
