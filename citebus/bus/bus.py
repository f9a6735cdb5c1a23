"""One replica's place on the bus."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, Self

from opentelemetry.trace import SpanKind, Tracer

from citebus.bus.calling import Call, Send
from citebus.bus.link import Links
from citebus.bus.serving import Handler, answer
from citebus.bus.transport import BusDownError, Delivery, Transport, Unsubscribe
from citebus.bus.working import Worker, work
from citebus.errors import CitebusError, UnavailableError
from citebus.monitoring import metrics, telemetry
from citebus.runtime.tasks import cancel
from citebus.v1.bus_pb2 import Busy, Cancel, Frame


class Bus:
    """A subject is SERVICE.NAME, or SERVICE.NAME@WHICH for what only certain replicas can answer."""

    def __init__(self, transport: Transport, replica: str, tracer: Tracer, capacity: int) -> None:
        self.transport = transport
        self.replica = replica
        self.tracer = tracer
        self.is_draining = False
        self._capacity = capacity
        self._links = Links(transport)
        self._subscriptions: list[Unsubscribe] = []
        self._requests: set[asyncio.Task[None]] = set()
        self._notices: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._close_inbox = await self.transport.subscribe(f"{self._links.prefix}.*", self._deliver)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop_serving()
        await self._close_inbox()
        await cancel(self._notices)

    async def stop_serving(self) -> None:
        """Takes no more requests, and gives up those in hand, whose callers then try another replica."""
        while self._subscriptions:
            await self._subscriptions.pop()()
        await cancel(self._requests | self._notices)

    async def drain(self, subscriptions: Iterable[Unsubscribe], seconds: float) -> None:
        """Ends these subscriptions, and gives the requests in hand some time to finish."""
        self.is_draining = True
        for unsubscribe in subscriptions:
            if unsubscribe in self._subscriptions:
                self._subscriptions.remove(unsubscribe)
                await unsubscribe()
        if self._requests:
            await asyncio.wait(self._requests, timeout=seconds)
        await cancel(self._requests)

    async def check(self) -> None:
        """Raises an error when this replica is not ready for requests."""
        if self.is_draining:
            raise UnavailableError("It is stopping.")
        self.require_connection()

    def require_connection(self) -> None:
        if not self.transport.is_connected:
            raise BusDownError(self.transport.name)

    async def request(
        self, subject: str, body: bytes, *, timeout: float, read_only: bool, on_item: Send | None = None
    ) -> bytes:
        """Asks one replica. Cancelling this cancels the handler. A `read_only` request may be sent again."""
        call = Call(subject.partition(".")[0], f"citebus.{subject}", body, timeout, read_only, on_item)
        with telemetry.span(self.tracer, *self._describe("send", subject), SpanKind.CLIENT):
            return await call.make(self._links)

    async def serve(self, subject: str, handler: Handler) -> Unsubscribe:
        service, operation = subject.partition(".")[0], subject.partition("@")[0]
        metrics.expect(service, operation)

        async def respond(delivery: Delivery) -> None:
            request = Frame.FromString(delivery.data).open
            span = telemetry.span(self.tracer, *self._describe("process", subject), SpanKind.SERVER, request.trace)
            with span, metrics.measured(service, operation), self._links.open(delivery.reply) as link:
                await answer(link, request, handler, service)

        def receive(delivery: Delivery) -> None:
            if len(self._requests) < self._capacity:
                _spawn(self._requests, respond(delivery))
            else:
                metrics.REQUESTS.labels(service, operation, "busy").inc()
                self._notify(delivery.reply, Frame(busy=Busy(replica=self.replica)))

        unsubscribe = await self.transport.subscribe(f"citebus.{subject}", receive, "replicas")
        self._subscriptions.append(unsubscribe)
        return unsubscribe

    async def broadcast(self, topic: str, body: bytes = b"") -> None:
        await self.transport.publish(topic_subject(topic), body)

    async def listen(self, topic: str, listener: Callable[[bytes], Coroutine[Any, Any, None]]) -> None:
        def receive(delivery: Delivery) -> None:
            _spawn(self._notices, listener(delivery.data))

        self._subscriptions.append(await self.transport.subscribe(topic_subject(topic), receive))

    async def enqueue(self, queue: str, body: bytes) -> None:
        await self.transport.enqueue(queue, body)

    async def backlog(self, queue: str) -> int:
        return await self.transport.backlog(queue)

    async def work(self, queue: str, worker: Worker) -> None:
        await work(self.transport, queue, worker)

    def _deliver(self, delivery: Delivery) -> None:
        # A caller that left before it knew which replica took its request tells that replica now.
        if not self._links.deliver(delivery) and Frame.FromString(delivery.data).HasField("alive"):
            self._notify(delivery.reply, Frame(cancel=Cancel()))

    def _notify(self, inbox: str, frame: Frame) -> None:
        _spawn(self._notices, self.transport.publish(inbox, frame.SerializeToString()))

    def _describe(self, operation: str, subject: str) -> tuple[str, dict[str, str]]:
        destination = subject.partition("@")[0]
        return f"{operation} {destination}", {
            telemetry.MESSAGING_SYSTEM: self.transport.name.split()[0].lower(),
            telemetry.MESSAGING_OPERATION: operation,
            telemetry.MESSAGING_DESTINATION: destination,
        }


def topic_subject(topic: str) -> str:
    return f"citebus-topic.{topic}"


def _spawn(tasks: set[asyncio.Task[None]], coroutine: Coroutine[Any, Any, None]) -> None:
    def finish(task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        # Such an error has gone to the caller, or means that the caller can't be reached.
        with suppress(CitebusError, asyncio.CancelledError):
            task.result()

    task = asyncio.create_task(coroutine)
    tasks.add(task)
    task.add_done_callback(finish)
