"""One replica's attempt at a long run. It stores the run as it goes, and stops when the run is no longer its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy

from sqlalchemy import Connection

from citebus.bus.endpoints import RUN_CHANGES
from citebus.catalog import long_runs
from citebus.catalog.long_runs import Lease
from citebus.errors import CitebusError, unexpected
from citebus.runtime.tasks import cancel
from citebus.system.services import GATEWAY
from citebus.v1.history_pb2 import RunProgress
from citebus.v1.query_pb2 import AskResponse

from .run import Facilities, Run, RunStart

log = logging.getLogger(__name__)

# Changes that follow each other within this time are stored together.
PAUSE_SECONDS = 0.1


class Attempt:
    def __init__(self, lease: Lease, start: RunStart, total: int, facilities: Facilities) -> None:
        self.lease = lease
        self.run = Run.begin(lease.run_id, start, facilities, self._on_event)
        self.progress = RunProgress(total=total, attempt=lease.attempt)
        self._catalog = facilities.catalog
        self._bus = facilities.host.bus
        self._changed = asyncio.Event()

    def report(self, *, done: int | None = None, detail: str = "", waiting: bool = False) -> None:
        """The detail is never erased, so it must name no document."""
        if done is not None:
            self.progress.done = done
        self.progress.detail, self.progress.waiting = detail, waiting
        self.save_soon()

    def save_soon(self) -> None:
        """Saving also shows whether the run has been cancelled."""
        self._changed.set()

    async def _on_event(self, _: AskResponse) -> None:
        self.save_soon()

    async def make(self, work: Callable[["Attempt"], Awaitable[None]]) -> None:
        """Cancelling this hands the run back, so that another replica goes on with it."""
        working, saving = asyncio.create_task(self._outcome_of(work)), asyncio.create_task(self._keep_saving())
        try:
            await asyncio.wait([working, saving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel([working, saving])
            try:
                if working.cancelled():
                    await self._catalog.write(long_runs.hand_back, self.lease)
                else:
                    await self._catalog.write(self._end, working.result())
                await self._bus.broadcast(RUN_CHANGES, self.run.id.encode())
            except CitebusError as error:
                log.error("The end of the run %s could not be stored or announced. %s", self.run.id, error)

    async def _outcome_of(self, work: Callable[["Attempt"], Awaitable[None]]) -> CitebusError | None:
        try:
            await work(self)
        except CitebusError as error:
            return error
        except Exception as error:
            log.exception("The run %s failed", self.run.id)
            return unexpected(GATEWAY, error)
        return None

    async def _keep_saving(self) -> None:
        """Returns when the run has been cancelled, deleted or taken over."""
        while True:
            self._changed.clear()
            with suppress(CitebusError):
                if not await self._catalog.write(
                    long_runs.save, self.lease, self.run.record(), deepcopy(self.progress)
                ):
                    return
                await self._bus.broadcast(RUN_CHANGES, self.run.id.encode())
            await asyncio.sleep(PAUSE_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(long_runs.LEASE_SECONDS / 4):
                    await self._changed.wait()

    def _end(self, db: Connection, error: CitebusError | None) -> None:
        self.progress.detail, self.progress.waiting = "", False
        long_runs.save(db, self.lease, self.run.record(), self.progress)
        long_runs.end(db, self.lease, error)
