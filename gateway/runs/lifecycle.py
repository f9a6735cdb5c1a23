"""The one way in which a question, a search, a scan and a research run are carried out."""

import asyncio
from typing import Protocol, TypeVar

from citebus.catalog.runs import CANCELLED
from citebus.catalog.tables import new_ordered_id
from citebus.errors import CitebusError, NotFoundError
from citebus.v1.artifacts_pb2 import Matches

from .executor import Execution
from .index_watch import IndexWatch
from .journal import Send
from .passes import Pass, execute
from .recorder import Recorder
from .run import Facilities, Run, RunStart

T = TypeVar("T")
Result = TypeVar("Result", covariant=True)


class Work(Protocol[Result]):
    """What is particular to one kind of run."""

    @property
    def start(self) -> RunStart: ...

    async def plan(self, run: Run) -> Pass:
        """Gives the plan and its inputs."""

    async def finish(self, run: Run, execution: Execution) -> Result:
        """Makes the result from what the nodes gave, and puts what is to be stored in `run.outcome`."""


class Lifecycle:
    def __init__(self, facilities: Facilities, recorder: Recorder, indexes: IndexWatch) -> None:
        self._indexes = indexes
        self.facilities = facilities
        self._recorder = recorder
        self._running: dict[str, Run] = {}

    async def run(self, work: Work[T], send: Send) -> tuple[T, Run]:
        """For a run that ends when its caller leaves. It is stored when it ends, however it ends."""
        run = Run.begin(new_ordered_id(), work.start, self.facilities, send)
        error = "The gateway failed."
        try:
            result = await self.carry_out(work, run)
            error = ""
        except CitebusError as failure:
            error = str(failure)
            raise
        except asyncio.CancelledError:
            error = CANCELLED
            raise
        finally:
            storing = self._recorder.store(run, error)
        if not work.start.is_turn:
            await self._recorder.slow_down_if_behind()
        # The next question may go to another replica, and needs this turn.
        elif problem := await asyncio.shield(storing):
            run.journal.warn(f"This turn could not be stored, so the conversation will not have it. {problem}")
            run.journal.partial = True
        return result, run

    async def carry_out(self, work: Work[T], run: Run) -> T:
        """Plans, executes and finishes a run, and leaves storing it to the caller."""
        self._running[run.id] = run
        try:
            execution = await execute(run, await work.plan(run))
            searched = {matches.leg for matches in execution.every(Matches)}
            if gaps := await self._indexes.gaps(searched, run.start.generation):
                run.journal.warn(*gaps)
                run.journal.partial = True
            return await work.finish(run, execution)
        finally:
            del self._running[run.id]

    def running(self, run_id: str) -> Run:
        """For a request from one of the run's nodes."""
        if run_id not in self._running:
            raise NotFoundError("There is no such run.")
        return self._running[run_id]
