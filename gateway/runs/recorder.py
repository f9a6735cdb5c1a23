"""Stores runs, and forgets them when their time is over."""

import asyncio
import logging
import time

from citebus.catalog import Catalog, runs
from citebus.catalog.runs import Record
from citebus.errors import CitebusError
from citebus.runtime.times import DAY
from citebus.settings import RunSettings

log = logging.getLogger(__name__)

MOST_PENDING = 100
EXPIRY_INTERVAL_SECONDS = 600


class Recorder:
    def __init__(self, catalog: Catalog, settings: RunSettings) -> None:
        self._catalog = catalog
        self._kept_seconds = settings.retention_days * DAY
        # Why the last run could not be stored. Empty if it could.
        self.last_failure = ""
        self._pending: set[asyncio.Task[str]] = set()

    def store(self, record: Record) -> asyncio.Task[str]:
        """Writes in the background, so that a search never waits for the disk. The task gives a failure's cause."""
        task = asyncio.create_task(self._write(record))
        self._pending.add(task)
        task.add_done_callback(self._pending.discard)
        return task

    async def _write(self, record: Record) -> str:
        if not self._kept_seconds:
            if not record.is_turn:
                return ""
            record.run.ClearField("details")
        try:
            await self._catalog.write(runs.store, record)
        except CitebusError as error:
            log.error("The run %s could not be stored. %s", record.run.info.id, error)
            self.last_failure = str(error)
        else:
            self.last_failure = ""
        return self.last_failure

    async def settle(self) -> None:
        """Returns when the runs that have ended are stored."""
        if self._pending:
            await asyncio.wait(self._pending)

    async def slow_down_if_behind(self) -> None:
        if len(self._pending) > MOST_PENDING:
            await self.settle()

    async def expire(self) -> None:
        await self._catalog.write(runs.expire, time.time() - self._kept_seconds)

    async def keep_expiring(self) -> None:
        while True:
            await asyncio.sleep(min(EXPIRY_INTERVAL_SECONDS, max(self._kept_seconds, 1)))
            try:
                await self.expire()
            except CitebusError as error:
                log.warning("Old runs could not be removed, and will be later. %s", error)
