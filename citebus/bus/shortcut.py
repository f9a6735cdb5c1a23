"""The transport for services that share a process and are also on a broker."""

from citebus.bus.bus import topic_subject
from citebus.bus.endpoints import ANNOUNCEMENTS
from citebus.bus.memory import MemoryTransport
from citebus.bus.transport import Delivery, Receiver, Transport, Unsubscribe, Work
from citebus.v1.node_pb2 import Announcement

_ANNOUNCEMENTS = topic_subject(ANNOUNCEMENTS)


class Shortcut:
    """Requests and replies stay in the process, until another process joins with a replica of their service."""

    def __init__(self, broker: Transport) -> None:
        self._broker = broker
        self._inside = MemoryTransport()
        self._own_replicas: set[str] = set()
        # How the subjects begin of the services that have a replica elsewhere.
        self._shared: tuple[str, ...] = ()

    async def start(self) -> "Shortcut":
        await self._broker.subscribe(_ANNOUNCEMENTS, self._hear)
        return self

    def _hear(self, delivery: Delivery) -> None:
        announcement = Announcement.FromString(delivery.data)
        if announcement.replica not in self._own_replicas:
            self._shared = tuple({*self._shared, f"citebus.{announcement.service}."})

    @property
    def name(self) -> str:
        return self._broker.name

    @property
    def max_payload(self) -> int:
        return self._broker.max_payload

    @property
    def is_connected(self) -> bool:
        return self._broker.is_connected

    @property
    def reconnected_at(self) -> float:
        return self._broker.reconnected_at

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None:
        if subject == _ANNOUNCEMENTS:
            self._own_replicas.add(Announcement.FromString(data).replica)
        if subject.startswith(self._shared) or not self._inside.deliver(Delivery(subject, data, reply)):
            await self._broker.publish(subject, data, reply)

    async def subscribe(self, subject: str, receiver: Receiver, group: str = "") -> Unsubscribe:
        leave_broker = await self._broker.subscribe(subject, receiver, group)
        # A topic is for every process.
        if subject.startswith(topic_subject("")):
            return leave_broker
        leave_inside = await self._inside.subscribe(subject, receiver, group)

        async def unsubscribe() -> None:
            await leave_inside()
            await leave_broker()

        return unsubscribe

    async def enqueue(self, queue: str, data: bytes) -> None:
        await self._broker.enqueue(queue, data)

    async def take(self, queue: str) -> Work:
        return await self._broker.take(queue)

    async def backlog(self, queue: str) -> int:
        return await self._broker.backlog(queue)
