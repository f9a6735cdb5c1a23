from collections.abc import Iterator
from contextlib import contextmanager

from citebus.catalog.keys import Caller
from citebus.errors import BusyError
from citebus.v1 import query_pb2 as pb

from ..runner import Runner
from . import Stream


class QueryApi:
    descriptor = pb.DESCRIPTOR.services_by_name["QueryService"]

    def __init__(self, runner: Runner, capacity: int) -> None:
        self._runner = runner
        self._free = capacity

    @contextmanager
    def _admitted(self) -> Iterator[None]:
        """No run waits in a queue, so an overload costs neither memory nor the time of those that are admitted."""
        if not self._free:
            raise BusyError("The gateway is busy (CITEBUS_BUS__CAPACITY). Try again, or run more replicas of it.")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1

    async def search(self, request: pb.SearchRequest, caller: Caller) -> pb.SearchResponse:
        with self._admitted():
            result = await self._runner.run(request.query, request.options, caller, _discard, search=True)
        return pb.SearchResponse(
            hits=result.hits,
            warnings=result.warnings,
            partial=result.partial,
            trace_id=result.trace_id,
            stages=result.stages,
            run=result.run,
        )

    async def ask(self, request: pb.AskRequest, caller: Caller, send: Stream[pb.AskResponse]) -> None:
        with self._admitted():
            result = await self._runner.run(request.question, request.options, caller, send, search=False)
        await send(pb.AskResponse(result=result))


async def _discard(_: pb.AskResponse) -> None:
    """A search streams nothing."""
