"""The node types that services have announced, and who answers a roll call."""

import asyncio
import time
from collections import defaultdict

from citebus.bus import Bus
from citebus.catalog import Catalog, node_types
from citebus.kit.endpoints import ANNOUNCEMENTS, ROLL_CALL
from citebus.v1.node_pb2 import Announcement, NodeType

from .retrieval import own_nodes

ROLL_CALL_SECONDS = 0.5


class Registry:
    def __init__(self, bus: Bus, catalog: Catalog) -> None:
        self.types: dict[str, NodeType] = {}
        # When each service last spoke, even if too late for its roll call.
        self.last_heard: dict[str, float] = {}
        self._bus = bus
        self._catalog = catalog
        self._heard: dict[tuple[str, str], float] = {}
        self._called = 0.0

    async def start(self) -> None:
        self.types = await self._catalog.read(node_types.load)
        self.types |= {name: node.declaration for name, node in own_nodes.nodes.items()}
        await self._bus.listen(ANNOUNCEMENTS, self._hear)
        await self._bus.broadcast(ROLL_CALL)

    async def roll_call(self) -> dict[str, list[str]]:
        """The live replicas of each service. Callers that overlap share one call."""
        if time.monotonic() > self._called + ROLL_CALL_SECONDS:
            self._called = time.monotonic()
            await self._bus.broadcast(ROLL_CALL)
        called = self._called
        await asyncio.sleep(called + ROLL_CALL_SECONDS - time.monotonic())
        self._heard = {who: when for who, when in self._heard.items() if when >= called}
        live = defaultdict(list)
        for service, replica in sorted(self._heard):
            live[service].append(replica)
        return dict(live)

    async def _hear(self, body: bytes) -> None:
        announcement = Announcement.FromString(body)
        who = announcement.service, announcement.replica
        if announcement.leaving:
            self._heard.pop(who, None)
            return
        self._heard[who] = self.last_heard[announcement.service] = time.monotonic()
        if changed := [kind for kind in announcement.node_types if self.types.get(kind.name) != kind]:
            self.types |= {kind.name: kind for kind in changed}
            await self._catalog.write(node_types.save, changed)
