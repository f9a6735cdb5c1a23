"""The worker's side of a queue."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from citebus.bus.link import HEARTBEAT_SECONDS
from citebus.bus.transport import BusDownError, Transport, Work
from citebus.runtime.tasks import background

log = logging.getLogger(__name__)

# Returns None when the item is done with, or the seconds after which it wants the item again.
Worker = Callable[[bytes], Awaitable[float | None]]

PAUSE_AFTER_FAULT_SECONDS = 1.0


async def work(transport: Transport, queue: str, worker: Worker) -> None:
    """Takes one item at a time, for ever. An item whose worker raised or died comes again."""
    while True:
        try:
            item = await transport.take(queue)
            async with background(_hold(item)):
                delay = await worker(item.data)
            if delay is None:
                await item.ack()
            else:
                await item.nak(delay)
        except BusDownError:
            # The transport has logged the outage already.
            await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)
        except Exception as error:
            log.warning("The queue %s: %s", queue, error)
            await asyncio.sleep(PAUSE_AFTER_FAULT_SECONDS)


async def _hold(item: Work) -> None:
    """Tells the queue that the item is still being worked on, so that it goes to no other worker."""
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        with suppress(Exception):
            await item.in_progress()
