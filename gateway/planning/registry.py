"""The node types that services have announced, and who answers a roll call."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Iterable

from citebus.bus import Bus
from citebus.bus.endpoints import ANNOUNCEMENTS, ROLL_CALL
from citebus.catalog import Catalog, node_types
from citebus.v1.node_pb2 import Announcement, NodeType

from .built_in import built_in_types

ROLL_CALL_SECONDS = 0.5


class Registry:
    def __init__(self, bus: Bus, catalog: Catalog) -> None:
        self.types: dict[str, NodeType] = {}
        # When each service last spoke, even if too late for its roll call.
        self.last_heard: dict[str, float] = {}
        # What each service allows its LLM; 0 when it has none.
        self.llm_seconds: dict[str, float] = {}
        self._bus = bus
        self._catalog = catalog
        self._heard: dict[str, tuple[float, Announcement]] = {}
        self._called = 0.0

    async def start(self) -> None:
        self.types = await self._catalog.read(node_types.load) | built_in_types()
        await self._bus.listen(ANNOUNCEMENTS, self._hear)
        await self._bus.broadcast(ROLL_CALL)

    async def roll_call(self) -> dict[str, list[str]]:
        """The live replicas of each service. Callers that overlap share one call."""
        self._bus.require_connection()
        if time.monotonic() > self._called + ROLL_CALL_SECONDS:
            self._called = time.monotonic()
            await self._bus.broadcast(ROLL_CALL)
        called = self._called
        await asyncio.sleep(called + ROLL_CALL_SECONDS - time.monotonic())
        self._heard = {replica: heard for replica, heard in self._heard.items() if heard[0] >= called}
        await self._take_newest()
        live = defaultdict(list)
        for replica, (_, announcement) in sorted(self._heard.items()):
            live[announcement.service].append(replica)
        return dict(live)

    async def confirm(self, names: Collection[str]) -> None:
        """Makes sure that what is known of these node types is not from a replica that has died."""
        if custom := set(names) - built_in_types().keys():
            asked = time.monotonic()
            await self._bus.broadcast(ROLL_CALL)
            await asyncio.sleep(ROLL_CALL_SECONDS / 20)
            unheard = any(when < asked for when, _ in self._heard.values())
            if unheard or not custom <= {kind.name for kind in self._announced()}:
                await self.roll_call()

    def is_running(self, kind: NodeType) -> bool:
        """As of the last roll call."""
        same = (each.name == kind.name and each.code_digest == kind.code_digest for each in self._announced())
        return kind.name.startswith("gateway.") or any(same)

    def _announced(self) -> Iterable[NodeType]:
        """Those of the replica that started last come last."""
        by_age = sorted((each for _, each in self._heard.values()), key=lambda each: each.started_at)
        return (kind for announcement in by_age for kind in announcement.node_types)

    async def _hear(self, body: bytes) -> None:
        announcement = Announcement.FromString(body)
        if announcement.leaving:
            self._heard.pop(announcement.replica, None)
        else:
            self.last_heard[announcement.service] = time.monotonic()
            self.llm_seconds[announcement.service] = announcement.llm_timeout_seconds
            self._heard[announcement.replica] = time.monotonic(), announcement
        await self._take_newest()

    async def _take_newest(self) -> None:
        newest = {kind.name: kind for kind in self._announced() if kind.name not in built_in_types()}
        if changed := [kind for kind in newest.values() if self.types.get(kind.name) != kind]:
            self.types = self.types | newest
            await self._catalog.write(node_types.save, changed)
