"""The little that the bus needs from a broker."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from citebus.errors import UnavailableError

# An item of work goes to another worker when its own worker has not reported on it for this long.
ACK_WAIT_SECONDS = 15.0


class BusDownError(UnavailableError):
    """The bus itself is at fault, so no other replica or stage would do better."""

    def __init__(self, bus_name: str) -> None:
        super().__init__(f"The bus ({bus_name}) is down, so no service can be reached. Try again when it is back.")


@dataclass(frozen=True, slots=True)
class Delivery:
    subject: str
    data: bytes
    reply: str = ""
    # True for the broker's notice that nobody listened to a message whose reply was to come to `subject`.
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

    @property
    def reconnected_at(self) -> float:
        """When a lost connection was last made again, by `time.monotonic`. It is minus infinity if none was lost."""

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None: ...

    async def subscribe(self, subject: str, receiver: Receiver, group: str = "") -> Unsubscribe:
        """The subject may end in `.*`. Of the receivers in one group, one gets each message."""

    async def enqueue(self, queue: str, data: bytes) -> None: ...

    async def take(self, queue: str) -> Work:
        """Waits for the next item. It comes again until it is acknowledged."""

    async def backlog(self, queue: str) -> int:
        """How many items no worker has seen yet."""
