"""Long runs outlive their caller. Each is stored when it starts, and any gateway replica can take it over."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import Connection

from citebus.bus.endpoints import RUN_CANCELLATIONS, RUN_CHANGES
from citebus.catalog import keys, long_runs, runs
from citebus.catalog.keys import Caller
from citebus.catalog.long_runs import Abandoned, Lease
from citebus.catalog.tables import new_ordered_id
from citebus.errors import CitebusError
from citebus.runtime.tasks import background, cancel
from citebus.v1.history_pb2 import StoredRun

from .attempts import Attempt
from .capacity import Capacity
from .run import Facilities, RunStart

log = logging.getLogger(__name__)

LOOK_SECONDS = 2
# A run that has been in hand at so many deaths of a gateway may be their cause.
MOST_CRASHES = 5


class LongWork(Protocol):
    @property
    def start(self) -> RunStart: ...

    @property
    def total(self) -> int:
        """How many documents it goes through, or 0."""

    async def perform(self, attempt: Attempt) -> None:
        """Does what earlier attempts have left undone."""


class LongRunKind(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def services(self) -> tuple[str, ...]:
        """An abandoned run is taken over only while these run, since they may be restarting too."""

    async def prepare(self, request: bytes, caller: Caller) -> LongWork:
        """Checks the request against what the caller may do now. It is called for each attempt."""

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """Stops what the run has left to others."""


class OnStart(Protocol):
    def __call__(self, db: Connection, run_id: str, /) -> None:
        """Stores more about the run, in the transaction that stores the run."""


@dataclass(frozen=True)
class _Held:
    attempt: Attempt
    task: asyncio.Task[None]


class LongRuns:
    def __init__(self, facilities: Facilities, kinds: Sequence[LongRunKind]) -> None:
        self._facilities = facilities
        self._catalog, self._bus = facilities.catalog, facilities.host.bus
        self._kinds = {kind.name: kind for kind in kinds}
        self._capacity = Capacity(facilities.host.settings.bus.capacity)
        self._held: dict[Lease, _Held] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """At its end, the runs in hand are handed back."""
        await self._bus.listen(RUN_CANCELLATIONS, self._hear_cancellation)
        looking = [self._keep_taking_over()] if self._facilities.host.settings.runs.take_over else []
        try:
            async with background(*looking):
                yield
        finally:
            await cancel([held.task for held in self._held.values()])

    async def start(self, kind: str, request: bytes, caller: Caller, on_start: OnStart | None = None) -> str:
        """Gives the run's id once it is stored. A request that is wrong is refused here, and leaves no run."""
        work = await self._kinds[kind].prepare(request, caller)
        attempt = Attempt(Lease(new_ordered_id(), attempt=1), work.start, work.total, self._facilities)

        def store(db: Connection) -> None:
            keys.again(db, caller)
            long_runs.add(db, attempt.run.record(), kind, caller.key.id, request, attempt.progress)
            if on_start:
                on_start(db, attempt.run.id)

        with ExitStack() as place:
            place.enter_context(self._capacity.taken(caller.principal_id))
            await self._catalog.write(store)
            self._hold(attempt, work, place.pop_all())
        return attempt.run.id

    async def cancel(self, run_id: str, caller: Caller) -> StoredRun:
        def cancel_own(db: Connection) -> StoredRun:
            runs.find(db, caller, run_id)
            if cancelled := long_runs.cancel(db, run_id):
                kind, request = cancelled
                self._kinds[kind].on_cancel(db, request)
            return runs.find(db, caller, run_id)

        run = await self._catalog.write(cancel_own)
        await self._bus.broadcast(RUN_CANCELLATIONS, run_id.encode())
        await self._bus.broadcast(RUN_CHANGES, run_id.encode())
        return run

    async def take_over_abandoned(self, only: str = "") -> None:
        """Takes all of them, or only the one with that id."""
        found = [each for each in await self._catalog.read(long_runs.abandoned) if only in ("", each.run_id)]
        live = await self._facilities.registry.roll_call() if found else {}
        for abandoned in found:
            if absent := [name for name in self._kinds[abandoned.kind].services if name not in live]:
                why = f"Waiting: the {absent[0]} service is not running."
                await self._catalog.write(long_runs.report_waiting, abandoned.run_id, why)
            elif taken := await self._catalog.write(long_runs.take_over, abandoned.run_id):
                await self._resume(abandoned, *taken)

    async def _resume(self, abandoned: Abandoned, lease: Lease, request: bytes) -> None:
        kind = self._kinds[abandoned.kind]
        try:
            if abandoned.crashes >= MOST_CRASHES:
                raise CitebusError(f"The gateway stopped each of the {MOST_CRASHES} times that it took this run over.")
            caller = await self._catalog.read(keys.by_id, abandoned.key_id)
            work = await kind.prepare(request, caller)
            with ExitStack() as place:
                place.enter_context(self._capacity.taken(caller.principal_id))
                self._hold(Attempt(lease, work.start, work.total, self._facilities), work, place.pop_all())
        except CitebusError as error:
            if error.retryable:
                await self._catalog.write(long_runs.hand_back, lease)
                return

            def fail(db: Connection, cause: CitebusError) -> None:
                long_runs.end(db, lease, cause)
                kind.on_cancel(db, request)

            await self._catalog.write(fail, error)
            await self._bus.broadcast(RUN_CHANGES, lease.run_id.encode())

    def _hold(self, attempt: Attempt, work: LongWork, place: ExitStack) -> None:
        def let_go(_: asyncio.Task[None]) -> None:
            place.close()
            del self._held[attempt.lease]

        task = asyncio.create_task(attempt.make(work.perform))
        task.add_done_callback(let_go)
        self._held[attempt.lease] = _Held(attempt, task)

    async def _hear_cancellation(self, run_id: bytes) -> None:
        for lease, held in self._held.items():
            if lease.run_id == run_id.decode():
                held.attempt.save_soon()

    async def _keep_taking_over(self) -> None:
        while True:
            try:
                await self.take_over_abandoned()
            except CitebusError as error:
                log.warning("Abandoned runs could not be looked for, and will be later. %s", error)
            await asyncio.sleep(LOOK_SECONDS)
