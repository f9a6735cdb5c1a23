"""A long run that reads again the documents that an older reader read, and then repeats their scans."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import playbooks, rereading, scans, tickets
from citebus.catalog.keys import Caller, require
from citebus.errors import AuthenticationError, CitebusError
from citebus.v1.options_pb2 import ROLE_EDITOR
from citebus.v1.query_pb2 import RunInfo

from ..runs.attempts import Attempt
from ..runs.lifecycle import Lifecycle
from ..runs.parts import as_part
from ..runs.run import RunStart
from .one_scan import OneScan

KIND = "reread"
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Reread:
    lifecycle: Lifecycle
    start: RunStart
    total: int

    async def perform(self, attempt: Attempt) -> None:
        await self._read_all(attempt)
        left = await self.lifecycle.facilities.catalog.read(rereading.count_outdated, self.start.scope)
        attempt.run.outcome.answer = f"It read {max(self.total - left, 0):,} of {self.total:,} again."
        if left:
            _warn(
                attempt, f"{left:,} could not be read again, and kept the earlier text. The list of documents says why."
            )
        await self._scan_again(attempt)

    async def _read_all(self, attempt: Attempt) -> None:
        catalog, bus = self.lifecycle.facilities.catalog, self.lifecycle.facilities.host.bus
        after, done = "", 0
        while True:
            started, to_publish = await catalog.write(rereading.start_page, self.start.scope, after)
            await tickets.publish(bus, to_publish)
            done = min(done + len(started), self.total)
            while under_way := await catalog.read(rereading.count_under_way, self.start.scope):
                attempt.report(done=max(done - under_way, 0), detail="Reading the originals.")
                await asyncio.sleep(POLL_SECONDS)
            attempt.report(done=done)
            if not started:
                return
            after = started[-1]

    async def _scan_again(self, attempt: Attempt) -> None:
        """A scan quotes the text that it was made of, so new text needs a new one. Its flags keep their decisions."""
        catalog = self.lifecycle.facilities.catalog
        outdated = await catalog.read(scans.outdated, self.start.scope)
        failed = 0
        for number, (document_id, name) in enumerate(outdated, 1):
            attempt.report(detail=f"Repeating scan {number:,} of {len(outdated):,}.")
            try:
                playbook = (await catalog.read(playbooks.newest, name)).playbook
                await as_part(self.lifecycle, OneScan(self.start.caller, playbook, document_id), attempt)
            except AuthenticationError:
                raise
            except CitebusError:
                failed += 1
        if failed:
            _warn(attempt, f"{failed:,} of {len(outdated):,} scans could not be repeated, and are listed as outdated.")


def _warn(attempt: Attempt, warning: str) -> None:
    attempt.run.journal.warn(warning)
    attempt.run.journal.partial = True


@dataclass(frozen=True)
class RereadKind:
    lifecycle: Lifecycle
    name = KIND
    services = ()

    async def prepare(self, request: bytes, caller: Caller) -> Reread:
        require(caller, ROLE_EDITOR, "read documents again")
        total = await self.lifecycle.facilities.catalog.read(rereading.count_outdated, caller.scope)
        start = RunStart(caller, "Read older documents again", RunInfo(kind=KIND, steps=1), caller.scope)
        return Reread(self.lifecycle, start, total)

    def on_cancel(self, db: Connection, request: bytes) -> None:
        """The documents that are being read are finished."""
