"""What a running replica has to work with."""

from dataclasses import dataclass

from citebus.bus import Bus
from citebus.kit.endpoints import Endpoint, Reply, Request
from citebus.llm import Llm
from citebus.settings import Settings


@dataclass(frozen=True)
class Host:
    settings: Settings
    bus: Bus
    llm: Llm | None

    async def call(self, endpoint: Endpoint[Request, Reply], request: Request) -> Reply:
        body = request.SerializeToString()
        reply = await self.bus.request(endpoint.subject, body, timeout=endpoint.timeout, read_only=True)
        return endpoint.reply.FromString(reply)
