"""The transport inside one process."""

import asyncio
import math
import random
from collections import defaultdict

from citebus.bus.transport import ACK_WAIT_SECONDS, Delivery, Receiver, Unsubscribe


class MemoryTransport:
    name = "in-process"
    is_connected = True
    reconnected_at = -math.inf
    max_payload = 64 * 1024 * 1024

    def __init__(self, ack_wait: float = ACK_WAIT_SECONDS) -> None:
        self._ack_wait = ack_wait
        self._receivers: dict[str, list[tuple[str, Receiver]]] = {}
        self._queues: defaultdict[str, asyncio.Queue[bytes]] = defaultdict(asyncio.Queue)

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None:
        was_heard = self.deliver(Delivery(subject, data, reply))
        if reply and not was_heard:
            self.deliver(Delivery(reply, b"", bounced=True))

    def deliver(self, delivery: Delivery) -> bool:
        """Returns whether anyone listens to the subject."""
        groups: defaultdict[str, list[Receiver]] = defaultdict(list)
        for subject in delivery.subject, delivery.subject.rpartition(".")[0] + ".*":
            for group, receiver in self._receivers.get(subject, ()):
                groups[group].append(receiver)
        for group, members in groups.items():
            chosen = [random.choice(members)] if group else members
            for receiver in chosen:
                asyncio.get_running_loop().call_soon(receiver, delivery)
        return bool(groups)

    async def subscribe(self, subject: str, receiver: Receiver, group: str = "") -> Unsubscribe:
        self._receivers.setdefault(subject, []).append((group, receiver))

        async def unsubscribe() -> None:
            self._receivers[subject].remove((group, receiver))

        return unsubscribe

    async def enqueue(self, queue: str, data: bytes) -> None:
        self._queues[queue].put_nowait(data)

    async def take(self, queue: str) -> "_Work":
        return _Work(await self._queues[queue].get(), self._queues[queue], self._ack_wait)

    async def backlog(self, queue: str) -> int:
        return self._queues[queue].qsize()


class _Work:
    def __init__(self, data: bytes, queue: asyncio.Queue[bytes], ack_wait: float) -> None:
        self.data = data
        self._queue = queue
        self._ack_wait = ack_wait
        self._timer = self._return_after(ack_wait)

    def _return_after(self, seconds: float) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(seconds, self._queue.put_nowait, self.data)

    async def in_progress(self) -> None:
        await self.nak(self._ack_wait)

    async def ack(self) -> None:
        self._timer.cancel()

    async def nak(self, delay: float) -> None:
        self._timer.cancel()
        self._timer = self._return_after(delay)
