"""The caller's side of a request."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from citebus.bus.link import Link, LinkLostError, Links
from citebus.bus.transport import BusDownError
from citebus.errors import BusyError, DeadlineError, UnavailableError, error_for
from citebus.monitoring import telemetry
from citebus.v1.bus_pb2 import Cancel, Frame, Open

Send = Callable[[bytes], Awaitable[None]]

# A queue group picks at random, so a free replica among busy ones can take several tries to find.
TRIES_PER_BUSY_REPLICA = 16
RESENDS = 2
# When the bus comes back, the replicas of a service may need this much longer than the caller to join it again.
REJOIN_SECONDS = 3
REJOIN_POLL_SECONDS = 0.1


class NotRunningError(UnavailableError):
    """No replica listens on the subject."""


@dataclass
class Call:
    service: str
    subject: str
    body: bytes
    timeout: float
    read_only: bool
    on_item: Send | None
    _streamed: bool = False

    async def make(self, links: Links) -> bytes:
        try:
            async with asyncio.timeout(self.timeout) as limit:
                return await self._persist(links, limit.when() or 0)
        except TimeoutError:
            raise DeadlineError(f"The {self.service} service gave no reply in {self.timeout:g} seconds.") from None

    async def _persist(self, links: Links, deadline: float) -> bytes:
        """Sends the request again while replicas are busy or fall silent, as far as that is safe."""
        transport, started = links.transport, time.monotonic()
        refusals: list[str] = []
        losses = 0
        while len(refusals) <= TRIES_PER_BUSY_REPLICA * len(set(refusals)):
            if not transport.is_connected:
                raise BusDownError(transport.name)
            try:
                with links.open(self.subject) as link:
                    return await self._attempt(link, deadline - asyncio.get_running_loop().time())
            except _RefusedError as refusal:
                refusals.append(refusal.replica)
            except NotRunningError:
                if time.monotonic() > transport.reconnected_at + REJOIN_SECONDS:
                    raise
                await asyncio.sleep(REJOIN_POLL_SECONDS)
            except LinkLostError:
                losses += 1
                if self.read_only and not self._streamed and losses <= RESENDS:
                    continue
                if transport.reconnected_at > started:
                    raise UnavailableError(f"The bus ({transport.name}) was down in mid-request. Try again.") from None
                raise UnavailableError(f"The {self.service} service stopped in mid-request.") from None
        raise BusyError(f"The {self.service} service is busy. Try again, or run more replicas of it.")

    async def _attempt(self, link: Link, seconds: float) -> bytes:
        first, *rest = link.split(self.body)
        await link.send(Frame(open=Open(timeout_seconds=seconds, trace=telemetry.carrier(), first=first)))
        accepted = ended = False
        try:
            while True:
                delivery = await link.receive()
                if delivery.bounced and accepted:
                    raise LinkLostError
                if delivery.bounced:
                    raise NotRunningError(
                        f"The {self.service} service is not running. Start it with `citebus serve {self.service}`."
                    )
                frame = Frame.FromString(delivery.data)
                if not accepted and (frame.HasField("alive") or frame.HasField("part")):
                    accepted, link.peer = True, delivery.reply
                    await link.send_parts(rest)
                match frame.WhichOneof("kind"):
                    case "busy":
                        raise _RefusedError(frame.busy.replica)
                    case "cancel":
                        raise LinkLostError
                    case "error":
                        ended = True
                        raise error_for(frame.error.code, frame.error.message)
                    case "part" if (message := link.join(frame.part)) is not None:
                        if frame.part.final:
                            ended = True
                            return message
                        self._streamed = True
                        if self.on_item:
                            await self.on_item(message)
        finally:
            if accepted and not ended:
                with suppress(UnavailableError):
                    await link.send(Frame(cancel=Cancel()))


class _RefusedError(Exception):
    """A replica has no room for the request."""

    def __init__(self, replica: str) -> None:
        self.replica = replica
