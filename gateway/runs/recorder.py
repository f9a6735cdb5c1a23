"""Stores runs, and forgets them when their time is over."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from citebus.catalog import Catalog, run_records, runs
from citebus.catalog.run_records import Record
from citebus.errors import CitebusError, UnavailableError
from citebus.runtime.times import DAY
from citebus.settings import RunSettings

from .run import Run

log = logging.getLogger(__name__)

# Runs that end within this time of each other are written together.
GATHER_SECONDS = 0.1
MOST_PENDING = 100
EXPIRY_INTERVAL_SECONDS = 600

# Each run, with its error.
Ended = list[tuple[Run, str]]


class _Batch:
    def __init__(self, write: Callable[[Ended], Awaitable[str]]) -> None:
        self.ended: Ended = []
        self.is_awaited = asyncio.Event()
        self.writing = asyncio.create_task(self._gather_and_write(write))

    async def _gather_and_write(self, write: Callable[[Ended], Awaitable[str]]) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(GATHER_SECONDS):
                await self.is_awaited.wait()
        return await write(self.ended)


class Recorder:
    def __init__(self, catalog: Catalog, settings: RunSettings) -> None:
        self._catalog = catalog
        self._kept_seconds = settings.retention_days * DAY
        # Why the last run could not be stored. Empty if it could.
        self.last_failure = ""
        self._gathering: _Batch | None = None
        self._pending: dict[asyncio.Task[str], _Batch] = {}

    def store(self, run: Run, error: str) -> asyncio.Task[str]:
        """Writes in the background, so that a search never waits for the disk. The task gives a failure's cause."""
        batch = self._gathering
        if batch is None:
            batch = self._gathering = _Batch(self._write)
            self._pending[batch.writing] = batch
            batch.writing.add_done_callback(self._pending.pop)
        if self._kept_seconds or run.start.is_turn:
            batch.ended.append((run, error))
        if run.start.is_turn:
            batch.is_awaited.set()
        return batch.writing

    async def _write(self, ended: Ended) -> str:
        self._gathering = None
        if not ended:
            return ""
        records = [run.record(error) for run, error in ended]
        if not self._kept_seconds:
            for record in records:
                record.run.ClearField("details")
        try:
            await self._append_or_write(records)
        except CitebusError as error:
            log.error("The runs %s could not be stored. %s", ", ".join(each.run.info.id for each in records), error)
            self.last_failure = str(error)
        else:
            self.last_failure = ""
        return self.last_failure

    async def _append_or_write(self, records: list[Record]) -> None:
        try:
            await self._catalog.append(run_records.add, records)
        except UnavailableError:
            # A document that one of them drew on may be being deleted, so they wait their turn.
            await self._catalog.write(run_records.store, *records)

    async def settle(self) -> None:
        """Returns when the runs that have ended are stored."""
        if self._gathering:
            self._gathering.is_awaited.set()
        if self._pending:
            await asyncio.wait(self._pending)

    async def slow_down_if_behind(self) -> None:
        if sum(len(batch.ended) for batch in self._pending.values()) > MOST_PENDING:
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
