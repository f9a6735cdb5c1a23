"""A thread for each core, shared by every model in the process, that runs the most urgent text next."""

import asyncio
import atexit
import itertools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cache, partial
from queue import PriorityQueue
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Pool:
    def __init__(self, threads: int) -> None:
        self._waiting: PriorityQueue[tuple[int, int, Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._arrivals = itertools.count()
        self._running = threading.Semaphore(threads)
        self._threads = threads
        for _ in range(threads):
            threading.Thread(target=self._work, name="citebus-encoder", daemon=True).start()
        # The interpreter kills daemon threads as it exits, which aborts one that is inside the runtime.
        atexit.register(self._halt)

    async def map(self, function: Callable[[T], R], items: Iterable[T], priority: int) -> list[R]:
        """A lower `priority` goes first. Cancelling this drops the items that have not started."""
        results = []
        for item in items:
            future: Future[R] = Future()
            results.append(asyncio.wrap_future(future))
            self._waiting.put((priority, next(self._arrivals), future, partial(function, item)))
        return await asyncio.gather(*results)

    def _work(self) -> None:
        while True:
            *_, future, task = self._waiting.get()
            with self._running:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(task())
                    except Exception as error:
                        future.set_exception(error)

    def _halt(self) -> None:
        for _ in range(self._threads):
            self._running.acquire()


@cache
def shared_pool(threads: int | None) -> Pool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Pool(threads or cores or 1)
