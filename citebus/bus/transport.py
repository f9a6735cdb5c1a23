"""The little that the bus needs from a broker."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

# Work that its worker has not touched for this long goes to another.
ACK_WAIT_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Delivery:
    subject: str
    data: bytes
    reply: str = ""
    # Nobody listened to a message that named `subject` for its reply.
    bounced: bool = False


Receiver = Callable[[Delivery], None]
Unsubscribe = Callable[[], Awaitable[None]]


class Work(Protocol):
    @property
    def data(self) -> bytes: ...

    async def in_progress(self) -> None: ...

    async def ack(self) -> None: ...

    async def nak(self, delay: float) -> None: ...


class Transport(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def max_payload(self) -> int: ...

    @property
    def is_connected(self) -> bool: ...

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None: ...

    async def subscribe(self, subject: str, receiver: Receiver, group: str = "") -> Unsubscribe:
        """The subject may end in `.*`. Of the receivers in one group, one gets each message."""

    async def enqueue(self, queue: str, data: bytes) -> None: ...

    async def take(self, queue: str) -> Work:
        """Waits for the next item. It comes again until it is acknowledged."""

    async def backlog(self, queue: str) -> int:
        """How many items no worker has seen yet."""
