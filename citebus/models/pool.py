"""The threads that every model in the process shares. They run the most urgent text next."""

import asyncio
import atexit
import itertools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import cache
from queue import PriorityQueue
from typing import Any, Generic, TypeVar

from citebus.runtime.threads import give_way
from citebus.v1.endpoints_pb2 import PRIORITY_BULK

T = TypeVar("T")
R = TypeVar("R")


class Pool:
    """A bulk load has threads of its own, which the system interrupts, so no question waits for one of its texts."""

    def __init__(self, threads: int) -> None:
        self._ordinary = _Threads(threads, gives_way=False)
        self._bulk = _Threads(threads, gives_way=True)

    async def map(self, function: Callable[[T], R], items: Iterable[T], priority: int) -> list[R]:
        """A lower `priority` goes first. Cancelling this drops the items that have not started."""
        request = _Request(function, list(items))
        if not request.items:
            return []
        threads = self._bulk if priority == PRIORITY_BULK else self._ordinary
        threads.add(request, priority)
        return await asyncio.wrap_future(request.outcome)


class _Request(Generic[T, R]):
    """Several threads work on it, and its caller is woken once."""

    def __init__(self, function: Callable[[T], R], items: list[T]) -> None:
        self.items = items
        self.outcome: Future[list[R]] = Future()
        self._function = function
        self._results: dict[int, R] = {}

    def run(self, place: int) -> None:
        if self.outcome.done():
            return
        # Meanwhile the caller may leave, or another thread may end the request.
        with suppress(InvalidStateError):
            try:
                self._results[place] = self._function(self.items[place])
            except Exception as error:
                self.outcome.set_exception(error)
            if len(self._results) == len(self.items):
                self.outcome.set_result([self._results[each] for each in range(len(self.items))])


class _Threads:
    def __init__(self, count: int, *, gives_way: bool) -> None:
        self._waiting: PriorityQueue[tuple[int, int, int, _Request[Any, Any]]] = PriorityQueue()
        self._arrivals = itertools.count()
        self._running = threading.Semaphore(count)
        self._count = count
        self._gives_way = gives_way
        for _ in range(count):
            threading.Thread(target=self._work, name="citebus-encoder", daemon=True).start()
        # The interpreter kills daemon threads as it exits, which aborts one that is inside the runtime.
        atexit.register(self._halt)

    def add(self, request: _Request[Any, Any], priority: int) -> None:
        arrival = next(self._arrivals)
        for place in range(len(request.items)):
            self._waiting.put((priority, arrival, place, request))

    def _work(self) -> None:
        if self._gives_way:
            give_way()
        while True:
            _, _, place, request = self._waiting.get()
            with self._running:
                request.run(place)

    def _halt(self) -> None:
        for _ in range(self._count):
            self._running.acquire()


@cache
def shared_pool(threads: int | None) -> Pool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Pool(threads or cores or 1)
