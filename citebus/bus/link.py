"""One side of one call: the frames that it sends and receives, and the messages that they carry."""

import asyncio
import itertools
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from citebus.bus.transport import BusDownError, Delivery, Transport
from citebus.errors import InvalidInputError, UnavailableError
from citebus.v1.bus_pb2 import Frame, Part

MAX_MESSAGE_BYTES = 32 * 1024 * 1024
# NATS closes the connection of a client that passes its limit, so leave room for the frame itself.
FRAME_ROOM = 4096
HEARTBEAT_SECONDS = 1.0
MISSED_HEARTBEATS = 4


class LinkLostError(UnavailableError):
    """The other side fell silent or left, or one of its frames went missing."""


class Link:
    def __init__(self, transport: Transport, inbox: str, peer: str) -> None:
        self.inbox = inbox
        self.peer = peer
        self.deliveries: asyncio.Queue[Delivery] = asyncio.Queue()
        self._transport = transport
        self._sent = 0
        self._received = 0
        self._pieces: list[bytes] = []

    def split(self, message: bytes, final: bool = False) -> list[Part]:
        if len(message) > MAX_MESSAGE_BYTES:
            raise InvalidInputError(f"A message of {len(message):,} bytes is over the bus's limit of 32 MiB.")
        size = self._transport.max_payload - FRAME_ROOM
        # An empty message still needs one part.
        starts = range(0, max(len(message), 1), size)
        parts = [
            Part(sequence=sequence, data=message[start : start + size], more=start != starts[-1], final=final)
            for sequence, start in enumerate(starts, self._sent)
        ]
        self._sent += len(parts)
        return parts

    def join(self, part: Part) -> bytes | None:
        """Returns the whole message if this part completes it, and otherwise None."""
        if part.sequence != self._received:
            raise LinkLostError("Part of a message was lost on the bus.")
        self._received += 1
        self._pieces.append(part.data)
        if part.more:
            return None
        message, self._pieces = b"".join(self._pieces), []
        return message

    async def send(self, frame: Frame) -> None:
        await self._transport.publish(self.peer, frame.SerializeToString(), self.inbox)

    async def send_parts(self, parts: list[Part]) -> None:
        for part in parts:
            await self.send(Frame(part=part))

    async def receive(self) -> Delivery:
        # Heartbeats are counted in place of seconds, so a pause of this process's own event loop counts only once.
        for _ in range(MISSED_HEARTBEATS):
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    return await self.deliveries.get()
            if not self._transport.is_connected:
                raise BusDownError(self._transport.name)
        raise LinkLostError("The other side fell silent.")


class Links:
    """A replica's open links, all under one subscription."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.prefix = f"citebus-inbox.{secrets.token_hex(8)}"
        self._numbers = itertools.count()
        self._open: dict[str, Link] = {}

    @contextmanager
    def open(self, peer: str) -> Iterator[Link]:
        link = Link(self.transport, f"{self.prefix}.{next(self._numbers)}", peer)
        self._open[link.inbox] = link
        try:
            yield link
        finally:
            del self._open[link.inbox]

    def deliver(self, delivery: Delivery) -> bool:
        """Returns False when the link has closed."""
        if link := self._open.get(delivery.subject):
            link.deliveries.put_nowait(delivery)
        return link is not None
