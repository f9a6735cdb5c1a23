"""Follows a run to its end. It reads the catalog, so the run may be in any replica's hands."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy

from sqlalchemy import Connection

from citebus.catalog import Catalog, keys, runs
from citebus.catalog.keys import Caller
from citebus.v1.history_pb2 import RUN_STATE_RUNNING, StoredRun, WatchRunResponse

from .long_runs import LOOK_SECONDS, LongRuns


class RunWatch:
    def __init__(self, catalog: Catalog, long_runs: LongRuns) -> None:
        self._catalog = catalog
        self._long_runs = long_runs
        self._watchers: dict[asyncio.Event, str] = {}

    async def notice(self, run_id: bytes) -> None:
        for changed, watched in self._watchers.items():
            if watched == run_id.decode():
                changed.set()

    async def follow(
        self, run_id: str, caller: Caller, send: Callable[[WatchRunResponse], Awaitable[None]]
    ) -> StoredRun:
        """Gives the run as it ended, with its details."""
        changed = asyncio.Event()
        self._watchers[changed] = run_id
        sent, sent_events = StoredRun(), 0
        try:
            while True:
                changed.clear()
                run = await self._catalog.read(_as_it_stands, caller, run_id)
                if run.progress.attempt != sent.progress.attempt:
                    sent_events = 0
                for event in run.details.events[sent_events:]:
                    await send(WatchRunResponse(stage=event))
                    sent_events += 1
                summary = deepcopy(run)
                summary.ClearField("details")
                if summary != sent:
                    sent = summary
                    await send(WatchRunResponse(run=summary))
                if run.state != RUN_STATE_RUNNING:
                    return run
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_SECONDS * 2):
                        await changed.wait()
                if not changed.is_set():
                    await self._long_runs.take_over_abandoned(only=run_id)
        finally:
            del self._watchers[changed]


def _as_it_stands(db: Connection, caller: Caller, run_id: str) -> StoredRun:
    """A key or a grant that has been taken away counts at once."""
    return runs.find(db, keys.again(db, caller), run_id, with_documents=False)
