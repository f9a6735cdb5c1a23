"""What a running replica has to work with."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from citebus.bus import Bus
from citebus.bus.endpoints import EMBED, Endpoint, Reply, Request
from citebus.models.llm import Llm
from citebus.settings import Settings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY, EmbedRequest, Priority

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors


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

    async def embed(self, texts: Sequence[str], priority: "Priority.ValueType" = PRIORITY_QUERY) -> "Vectors":
        """A unit vector for each text, from the dense service."""
        import numpy as np  # Most services never need it.

        reply = await self.call(EMBED, EmbedRequest(texts=texts, priority=priority))
        return np.frombuffer(reply.values, "<f4").reshape(len(texts), reply.dimensions)
