"""The transport over NATS: core subjects for requests, JetStream for work queues."""

import asyncio
import logging
import math
import ssl
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from urllib.parse import urlsplit

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.js import JetStreamContext, api

from citebus.bus.transport import ACK_WAIT_SECONDS, BusDownError, Delivery, Receiver, Unsubscribe
from citebus.errors import SetupError, UnavailableError
from citebus.settings import NatsSettings

log = logging.getLogger(__name__)

STREAM = "CITEBUS_WORK"
WORK = "citebus-work"
CONNECT_SECONDS = 5
RECONNECT_SECONDS = 0.25


@asynccontextmanager
async def connect_nats(settings: NatsSettings, ack_wait: float = ACK_WAIT_SECONDS) -> AsyncIterator["NatsTransport"]:
    transport = NatsTransport(settings, ack_wait)
    try:
        await transport.connect()
        yield transport
    finally:
        await transport.close()


class NatsTransport:
    def __init__(self, settings: NatsSettings, ack_wait: float) -> None:
        self._settings = settings
        self._ack_wait = ack_wait
        self._client = Client()
        self._jetstream = self._client.jetstream()
        self._consumers: dict[str, JetStreamContext.PullSubscription] = {}
        self._taking: dict[str, asyncio.Lock] = {}
        self._has_connected = False
        self.reconnected_at = -math.inf
        self._last_error: Exception | None = None
        # A URL may hold a password, so messages name only this part of it.
        self.name = f"NATS at {settings.url.rpartition('@')[2].rpartition('//')[2]}"

    @property
    def max_payload(self) -> int:
        return self._client.max_payload

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected

    async def connect(self) -> None:
        settings = self._settings
        if not (settings.token or settings.password or urlsplit(settings.url).username):
            raise SetupError(
                "The bus is trusted, so it needs credentials: "
                "set CITEBUS_NATS__TOKEN, or CITEBUS_NATS__USER and CITEBUS_NATS__PASSWORD."
            )
        tls = _tls_of(settings)
        try:
            # With endless reconnection, nats-py would also try a wrong address or token for ever.
            async with asyncio.timeout(CONNECT_SECONDS):
                await self._client.connect(
                    settings.url.split(",") if "," in settings.url else settings.url,
                    token=settings.token.get_secret_value() if settings.token else None,
                    user=settings.user,
                    password=settings.password.get_secret_value() if settings.password else None,
                    tls=tls,
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=RECONNECT_SECONDS,  # type: ignore[arg-type]
                    # With the defaults, it would take minutes to notice a server that has frozen or vanished.
                    ping_interval=2,
                    max_outstanding_pings=3,
                    error_cb=self._note_error,
                    reconnected_cb=self._note_reconnection,
                )
        except (TimeoutError, NatsError, OSError) as error:
            raise UnavailableError(
                f"Cannot connect to {self.name} ({self._last_error or error}). "
                "Check that it runs, and CITEBUS_NATS__URL and its credentials."
            ) from None
        self._has_connected = True
        # nats-py has no public view of the server's greeting.
        if not self._client._server_info.get("auth_required"):
            raise SetupError(f"{self.name} lets anyone in, and the bus is trusted. Start it with --auth TOKEN.")

    async def close(self) -> None:
        with suppress(NatsError, OSError):
            await self._client.close()

    async def _note_error(self, error: Exception) -> None:
        if self._has_connected and repr(error) != repr(self._last_error):
            log.warning("%s: %s", self.name, error)
        # While connecting, the first error is the cause; later ones come of retrying it.
        if self._has_connected or self._last_error is None:
            self._last_error = error

    async def _note_reconnection(self) -> None:
        self.reconnected_at = time.monotonic()
        # The server may have come back without its store, so the consumers are made again when they are needed.
        stale, self._consumers = self._consumers, {}
        for consumer in stale.values():
            await consumer.unsubscribe()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (NatsError, TimeoutError) as error:
            if not self.is_connected:
                raise BusDownError(self.name) from error
            raise UnavailableError(f"{self.name} failed ({error}). Is JetStream on (nats-server -js)?") from error

    async def publish(self, subject: str, data: bytes, reply: str = "") -> None:
        with self._translated():
            await self._client.publish(subject, data, reply)

    async def subscribe(self, subject: str, receiver: Receiver, group: str = "") -> Unsubscribe:
        async def deliver(message: Msg) -> None:
            bounced = (message.headers or {}).get(api.Header.STATUS) == "503"
            receiver(Delivery(message.subject, message.data, message.reply, bounced))

        async def unsubscribe() -> None:
            with suppress(NatsError, TimeoutError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    if self.is_connected:
                        # Draining still delivers the messages that the server has already sent.
                        await subscription.drain()  # type: ignore[no-untyped-call]
                    else:
                        await subscription.unsubscribe()

        with self._translated():
            subscription = await self._client.subscribe(subject, group, deliver)
            await self._client.flush()
        return unsubscribe

    async def enqueue(self, queue: str, data: bytes) -> None:
        with self._translated():
            await self._consumer(queue)
            await self._jetstream.publish(f"{WORK}.{queue}", data)

    async def take(self, queue: str) -> Msg:
        # A subscription serves one fetch at a time.
        async with self._taking.setdefault(queue, asyncio.Lock()):
            while True:
                with self._translated():
                    consumer = await self._consumer(queue)
                    with suppress(TimeoutError):
                        return (await consumer.fetch(1, timeout=2))[0]

    async def backlog(self, queue: str) -> int:
        with self._translated():
            consumer = await self._consumer(queue)
            return (await consumer.consumer_info()).num_pending or 0

    async def _consumer(self, queue: str) -> JetStreamContext.PullSubscription:
        if not self.is_connected:
            raise BusDownError(self.name)
        if queue not in self._consumers:
            await self._jetstream.add_stream(
                name=STREAM, subjects=[f"{WORK}.*"], retention=api.RetentionPolicy.WORK_QUEUE
            )
            # Workers count attempts themselves, so that a job fails with its cause instead of vanishing.
            config = api.ConsumerConfig(ack_wait=self._ack_wait, max_deliver=-1, max_ack_pending=10_000)
            consumer = await self._jetstream.pull_subscribe(f"{WORK}.{queue}", queue, STREAM, config)
            self._consumers[queue] = consumer
        return self._consumers[queue]


def _tls_of(settings: NatsSettings) -> ssl.SSLContext | None:
    if not (settings.ca_file or settings.cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file)
    except ssl.SSLError as error:
        raise SetupError(f"CITEBUS_NATS__CA_FILE, __CERT_FILE or __KEY_FILE cannot be used: {error.reason}.") from None
    return context
