"""Checks what a node hands back, before another node or the client sees it."""

from dataclasses import dataclass

from citebus.kit.context import Emit
from citebus.settings import Limits
from citebus.v1.artifacts_pb2 import Answer
from citebus.v1.node_pb2 import NodeEvent, NodeReply

from ..artifacts import Producer, registered
from ..evidence.search_state import SearchState
from ..planning.plan import Step


async def check_reply(reply: NodeReply, step: Step, state: SearchState, limits: Limits) -> None:
    """Puts each artifact through the check of its type."""
    if reply.skipped:
        return
    producer = Producer(step.id, step.type, state, limits, reply.warnings.append)
    for output in reply.outputs:
        kind = registered(output.TypeName())
        if kind and kind.check:
            checked = await kind.check(kind.message.FromString(output.value), producer)
            output.value = checked.SerializeToString()


@dataclass
class Relay:
    """Passes a node's events on. A custom tool's text waits at its first bracket, which could open a false marker."""

    emit: Emit
    is_custom: bool
    has_spoken: bool = False
    _written: str = ""
    _passed: str = ""

    async def __call__(self, event: NodeEvent) -> None:
        self.has_spoken = True
        if self.is_custom and event.HasField("token"):
            self._written += event.token
            await self._pass(self._written.partition("[")[0].rstrip())
        else:
            await self.emit(event)

    async def finish(self, checked: NodeReply) -> None:
        for output in checked.outputs:
            if self._written and output.Unpack(answer := Answer()):
                await self._pass(answer.text)

    async def _pass(self, text: str) -> None:
        if text.startswith(self._passed) and (fresh := text[len(self._passed) :]):
            self._passed = text
            await self.emit(NodeEvent(token=fresh))
