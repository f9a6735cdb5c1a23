"""The replica's side of a request."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from citebus.bus.calling import Send
from citebus.bus.link import HEARTBEAT_SECONDS, Link, LinkLostError
from citebus.errors import CitebusError, DeadlineError, UnavailableError, unexpected
from citebus.runtime.tasks import cancel
from citebus.v1.bus_pb2 import Alive, Cancel, Error, Frame, Open

log = logging.getLogger(__name__)

# A handler takes the request and a way to stream items, and returns the reply.
Handler = Callable[[bytes, Send], Awaitable[bytes]]

LONGEST_ERROR = 700
# The first heartbeat tells the caller where to send a cancel. Most replies come sooner, so none is sent for them.
FIRST_HEARTBEAT_SECONDS = 0.2


async def answer(link: Link, request: Open, handler: Handler, service: str) -> None:
    """Ends the call with a reply or an error, and then raises that error too, for the span."""
    try:
        await _run(link, request, handler, service)
    except (asyncio.CancelledError, LinkLostError):
        # If this replica is stopping, the caller need not wait for its silence.
        await _send_last(link, Frame(cancel=Cancel()))
        raise
    except CitebusError as error:
        problem = Error(code=error.code, message=str(error)[:LONGEST_ERROR], retryable=error.retryable)
        await _send_last(link, Frame(error=problem))
        raise


async def _run(link: Link, request: Open, handler: Handler, service: str) -> None:
    if (body := link.join(request.first)) is None:
        await link.send(Frame(alive=Alive()))
    while body is None:
        frame = Frame.FromString((await link.receive()).data)
        if not frame.HasField("part"):
            raise LinkLostError
        body = link.join(frame.part)

    async def send(item: bytes) -> None:
        await link.send_parts(link.split(item))

    # The caller's own clock ends the call first; this one is for a caller that can't be heard.
    limit = asyncio.timeout(request.timeout_seconds + HEARTBEAT_SECONDS)
    try:
        async with _in_touch(link), limit:
            reply = await handler(body, send)
    except CitebusError:
        raise
    except Exception as error:
        if limit.expired():
            raise DeadlineError(f"The {service} service ran out of time.") from None
        log.exception("A handler of the %s service failed", service)
        raise unexpected(f"{service} service", error) from None
    await link.send_parts(link.split(reply, final=True))


@asynccontextmanager
async def _in_touch(link: Link) -> AsyncIterator[None]:
    """Until the first heartbeat is due, it costs a timer and no task."""
    call = asyncio.current_task()
    started: list[asyncio.Task[None]] = []

    def start() -> None:
        started.append(asyncio.create_task(_stay_in_touch(link, call)))

    timer = asyncio.get_running_loop().call_later(FIRST_HEARTBEAT_SECONDS, start)
    try:
        yield
    finally:
        timer.cancel()
        await cancel(started)


async def _stay_in_touch(link: Link, call: asyncio.Task[object] | None) -> None:
    """Sends heartbeats, and cancels the call when anything arrives.

    All that can arrive now is a cancel, or a heartbeat that bounced because the caller died.
    """
    assert call
    while link.deliveries.empty():
        with suppress(UnavailableError):
            await link.send(Frame(alive=Alive()))
        if await _has_delivery(link, HEARTBEAT_SECONDS):
            break
    call.cancel()


async def _has_delivery(link: Link, within_seconds: float) -> bool:
    try:
        async with asyncio.timeout(within_seconds):
            await link.deliveries.get()
    except TimeoutError:
        return False
    return True


async def _send_last(link: Link, frame: Frame) -> None:
    with suppress(UnavailableError):
        await link.send(frame)
