"""Compares the indexes with the catalog, and has them rebuilt when one holds too little or is outdated."""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum

from citebus.bus.endpoints import DENSE_INDEX, SPARSE_INDEX, IndexEndpoints
from citebus.catalog import Catalog, census, generations, tickets
from citebus.errors import CitebusError, UnavailableError
from citebus.kit import Host
from citebus.runtime.tasks import cancel
from citebus.v1.endpoints_pb2 import IndexCensus

log = logging.getLogger(__name__)

# By the service that owns it.
INDEXES = {"dense": ("vector index", DENSE_INDEX), "sparse": ("keyword index", SPARSE_INDEX)}
CHECK_EVERY_SECONDS = 60
# The check of a large library takes long, so the pause after one is at least this many times as long as it was.
PAUSE_PER_CHECK = 30
# A rebuild that failed, or that an admin cancelled, is not started again sooner.
REBUILD_EVERY_SECONDS = 600
READINESS_SECONDS = 1

# Whether the index is behind. None when its service did not answer.
Check = asyncio.Task[bool | None]


class Condition(StrEnum):
    SOUND = "sound"
    # It holds everything, so runs need no warning while it is rebuilt.
    OUTDATED = "of an older format"
    BEHIND = "behind the catalog"


class IndexWatch:
    def __init__(self, host: Host, catalog: Catalog) -> None:
        self._host = host
        self._catalog = catalog
        # The last check of each index, by its service and its generation.
        self._checks: dict[tuple[str, int], Check] = {}
        self._unfinished: set[Check] = set()
        self._rebuilt_at: dict[int, float] = {}

    async def gaps(self, services: Iterable[str], generation: int) -> list[str]:
        """Says which of these services' indexes are behind. Only the first caller has to wait for the check."""
        checks = {name: self._last_check(name, generation) for name in INDEXES if name in services}
        return [_warning(name) for name, check in checks.items() if await asyncio.shield(check)]

    async def current_gaps(self, seconds: float | None = None) -> list[str]:
        """An index whose service has not answered within `seconds` is passed over."""
        generation = await self._catalog.read(generations.active)
        checks = {name: self._last_check(name, generation) for name in INDEXES}
        await asyncio.wait(checks.values(), timeout=seconds)
        return [_warning(name) for name, check in checks.items() if check.done() and check.result()]

    async def check_now(self) -> dict[str, bool | None]:
        """Whether each index is behind, by what it is called. Runs go by the last check until this one has ended."""
        generation = await self._catalog.read(generations.active)
        checks = {name: self._start_check(name, generation) for name in INDEXES}
        await asyncio.wait(checks.values())
        self._checks = {(name, generation): check for name, check in checks.items()}
        return {INDEXES[name][0]: check.result() for name, check in checks.items()}

    async def require_whole(self) -> None:
        if gaps := await self.current_gaps(READINESS_SECONDS):
            raise UnavailableError(" ".join(gaps))

    async def forget(self, _: bytes) -> None:
        self._checks.clear()

    async def keep_watching(self) -> None:
        began = time.monotonic()
        try:
            with suppress(CitebusError):
                await self.current_gaps()
            while True:
                await asyncio.sleep(max(CHECK_EVERY_SECONDS, (time.monotonic() - began) * PAUSE_PER_CHECK))
                began = time.monotonic()
                with suppress(CitebusError):
                    await self.check_now()
        finally:
            await cancel([*self._unfinished])

    def _last_check(self, service: str, generation: int) -> Check:
        check = self._checks.get((service, generation))
        if check is None or (check.done() and check.result() is None):
            check = self._checks[service, generation] = self._start_check(service, generation)
        return check

    def _start_check(self, service: str, generation: int) -> Check:
        check = asyncio.create_task(self._check(service, generation))
        self._unfinished.add(check)
        check.add_done_callback(self._unfinished.discard)
        return check

    async def _check(self, service: str, generation: int) -> bool | None:
        try:
            condition = await self._condition(INDEXES[service][1], generation)
        except CitebusError:
            return None
        if condition is not Condition.SOUND:
            with suppress(CitebusError):
                await self._rebuild(generation, condition)
        return condition is Condition.BEHIND

    async def _condition(self, index: IndexEndpoints, generation: int) -> Condition:
        after = ""
        condition = Condition.SOUND
        while True:
            page = await self._catalog.read(census.page_after, after)
            if page.generation != generation:
                return Condition.SOUND
            if page.chunks:
                held = await self._host.call(index.count, IndexCensus(generation=generation, revisions=page.revisions))
                if held.outdated:
                    condition = Condition.OUTDATED
                if held.chunks < page.chunks:
                    # A document that was replaced or deleted meanwhile explains the difference.
                    if page == await self._catalog.read(census.page_after, after):
                        return Condition.BEHIND
                    continue
            if not page.last:
                return condition
            after = page.last

    async def _rebuild(self, generation: int, condition: Condition) -> None:
        last = self._rebuilt_at.get(generation)
        if last is not None and time.monotonic() - last < REBUILD_EVERY_SECONDS:
            return
        self._rebuilt_at[generation] = time.monotonic()
        if job := await self._catalog.write(generations.plan_successor, generation):
            log.warning("An index is %s, so the indexes will be rebuilt.", condition)
            await tickets.publish(self._host.bus, [job])


def _warning(service: str) -> str:
    return f"The {INDEXES[service][0]} is behind the catalog, so documents may be missed until it has been rebuilt."
