"""Stores runs, and forgets them when their time is over."""

import asyncio
import logging
import time
from collections.abc import Collection

from citebus.catalog import Catalog, runs
from citebus.errors import CitebusError
from citebus.runtime.times import DAY
from citebus.settings import RunSettings
from citebus.v1.history_pb2 import StoredRun

log = logging.getLogger(__name__)

MOST_PENDING = 100
EXPIRY_INTERVAL_SECONDS = 600


class Recorder:
    def __init__(self, catalog: Catalog, settings: RunSettings) -> None:
        self._catalog = catalog
        self._kept_seconds = settings.retention_days * DAY
        self._pending: set[asyncio.Task[None]] = set()

    def store(self, principal_id: str, run: StoredRun, sources: Collection[str], *, is_turn: bool) -> None:
        """In the background, so that a search never waits for the disk."""
        if not self._kept_seconds:
            run.ClearField("details")
        if self._kept_seconds or is_turn:
            task = asyncio.create_task(self._write(principal_id, run, sources, is_turn))
            self._pending.add(task)
            task.add_done_callback(self._pending.discard)

    async def _write(self, principal_id: str, run: StoredRun, sources: Collection[str], is_turn: bool) -> None:
        try:
            await self._catalog.write(runs.store, principal_id, run, sources, is_turn=is_turn)
        except CitebusError as error:
            log.error("The run %s could not be stored. %s", run.info.id, error)

    async def settle(self, *, only_if_behind: bool = False) -> None:
        """Returns when the runs that have ended are stored."""
        if len(self._pending) > (MOST_PENDING if only_if_behind else 0):
            await asyncio.wait(self._pending)

    async def expire(self) -> None:
        await self._catalog.write(runs.expire, time.time() - self._kept_seconds)

    async def keep_expiring(self) -> None:
        while True:
            await asyncio.sleep(min(EXPIRY_INTERVAL_SECONDS, max(self._kept_seconds, 1)))
            try:
                await self.expire()
            except CitebusError as error:
                log.warning("Old runs could not be removed, and will be later. %s", error)
