"""A long run does its work in parts. Each part is a run of its own, which is not stored."""

import asyncio
from typing import TypeVar

from citebus.catalog.tables import new_ordered_id
from citebus.errors import BusyError

from .attempts import Attempt
from .journal import discard
from .lifecycle import Lifecycle, Work
from .run import Run

T = TypeVar("T")

BUSY_PAUSE_SECONDS = 1


async def as_part(lifecycle: Lifecycle, work: Work[T], attempt: Attempt) -> tuple[T, Run]:
    """It waits while a service is busy."""
    while True:
        part = Run.begin(new_ordered_id(), work.start, lifecycle.facilities, discard)
        try:
            return await lifecycle.carry_out(work, part), part
        except BusyError:
            await asyncio.sleep(BUSY_PAUSE_SECONDS)
        finally:
            attempt.run.llm_calls += part.llm_calls
