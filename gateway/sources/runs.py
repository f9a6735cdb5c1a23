"""Syncs as long runs, which an admin or the schedule starts."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import connections, keys, sources
from citebus.catalog.keys import Caller, require
from citebus.errors import CitebusError, ConflictError
from citebus.formats.names import checked_name
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.query_pb2 import RunInfo
from citebus.v1.sources_pb2 import SyncOutcome, SyncSourceRequest

from ..runs.attempts import Attempt
from ..runs.long_runs import LongRuns
from ..runs.run import Facilities, RunStart
from .opening import open_store
from .syncing import Sync

log = logging.getLogger(__name__)

KIND = "sync"
LOOK_SECONDS = 5


def connection_in_scope(db: Connection, caller: Caller, name: str) -> str:
    """Gives its id. The schedule goes on whatever the grants of the admin whose name it runs in."""
    found = connections.id_of(db, checked_name("connection's name", name))
    if not found or not (found in caller.scope.connection_ids or caller.key.id == keys.SYNC_KEY):
        raise connections.missing(name)
    return found


@dataclass(frozen=True)
class SyncRun:
    facilities: Facilities
    start: RunStart
    connection_id: str
    location: str
    allow_many_deletions: bool
    total = 0

    async def perform(self, attempt: Attempt) -> None:
        catalog, outcome = self.facilities.catalog, SyncOutcome()
        try:
            store = await asyncio.to_thread(open_store, self.location, self.facilities.host.settings)
            if store.location != self.location:
                raise ConflictError("The source's folder has become a link to another. Set the source again.")
            actor = self.start.caller.actor
            await Sync(
                self.facilities, attempt, actor, self.connection_id, store, self.allow_many_deletions, outcome
            ).run()
        except CitebusError as error:
            outcome.problem = str(error)
            await catalog.write(sources.end_sync, self.connection_id, attempt.run.id, outcome)
            raise
        await catalog.write(sources.end_sync, self.connection_id, attempt.run.id, outcome)
        attempt.run.outcome.answer = (
            f"It added {outcome.added:,}, replaced {outcome.replaced:,}, renamed {outcome.renamed:,} and deleted "
            f"{outcome.deleted:,}."
        )
        if outcome.problem:
            attempt.run.journal.warn(outcome.problem)
            attempt.run.journal.partial = True


@dataclass(frozen=True)
class SyncKind:
    facilities: Facilities
    name = KIND
    services = ()

    async def prepare(self, request: bytes, caller: Caller) -> SyncRun:
        require(caller, ROLE_ADMIN, "sync a source")
        asked, catalog = SyncSourceRequest.FromString(request), self.facilities.catalog
        connection_id = await catalog.read(connection_in_scope, caller, asked.connection)
        source = await catalog.read(sources.find, connection_id)
        start = RunStart(caller, f"Sync {source.connection}", RunInfo(kind=KIND, steps=1), caller.scope)
        return SyncRun(self.facilities, start, connection_id, source.location, asked.allow_many_deletions)

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """The files that have been fetched are still read."""


async def start_sync(long_runs: LongRuns, request: SyncSourceRequest, caller: Caller) -> str:
    def begin(db: Connection, run_id: str) -> None:
        connection_id = connection_in_scope(db, caller, request.connection)
        sources.begin_sync(db, connection_id, run_id, only_if_due=caller.key.id == keys.SYNC_KEY)

    return await long_runs.start(KIND, request.SerializeToString(), caller, begin)


async def keep_syncing(facilities: Facilities, long_runs: LongRuns) -> None:
    while True:
        try:
            for name in await facilities.catalog.read(sources.due):
                with suppress(ConflictError):
                    caller = await facilities.catalog.write(keys.for_syncs)
                    await start_sync(long_runs, SyncSourceRequest(connection=name), caller)
        except CitebusError as error:
            log.warning("A sync could not be started, and will be later. %s", error)
        await asyncio.sleep(LOOK_SECONDS)
