"""Keeps other workers off the jobs that are in hand."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from citebus.catalog import Catalog, jobs
from citebus.errors import CitebusError


async def keep_leases(catalog: Catalog, held: Sequence[jobs.Job]) -> None:
    while True:
        await asyncio.sleep(jobs.LEASE_SECONDS / 4)
        with suppress(CitebusError):
            await catalog.write(jobs.renew, *held)
