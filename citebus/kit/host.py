"""What a running replica has to work with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from citebus.bus import Bus
from citebus.kit.endpoints import Endpoint, Reply, Request
from citebus.llm import Llm
from citebus.settings import Settings


@dataclass(frozen=True)
class Host:
    settings: Settings
    bus: Bus
    llm: Llm | None
    # Each raises a CitebusError while the replica is not ready. A service adds those of what it depends on.
    readiness: list[Callable[[], Awaitable[object]]] = field(default_factory=list)

    async def call(self, endpoint: Endpoint[Request, Reply], request: Request) -> Reply:
        body = request.SerializeToString()
        reply = await self.bus.request(endpoint.subject, body, timeout=endpoint.timeout, read_only=True)
        return endpoint.reply.FromString(reply)
