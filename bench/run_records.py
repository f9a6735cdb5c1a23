"""Checks that every gateway stores its runs' records while an ingest holds PostgreSQL's write lock."""

import asyncio
from contextlib import AsyncExitStack

import psycopg

from citebus import AsyncClient
from citebus.catalog.databases import WRITE_LOCK

SEARCHES_EACH = 50
STORED_WITHIN_SECONDS = 1


async def records_missing(cluster, key, catalog_url):
    """The lock is held from the first search until the records are counted, so one that queued would be missing."""
    async with AsyncExitStack() as stack:
        addresses = [f"127.0.0.1:{port}" for port, _ in cluster.gateways]
        clients = [await stack.enter_async_context(AsyncClient(address, key)) for address in addresses]
        db = await stack.enter_async_context(await psycopg.AsyncConnection.connect(catalog_url))
        await db.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        run_ids = []
        for _ in range(SEARCHES_EACH):
            found = await asyncio.gather(*(client.search("rent", pipeline="fast") for client in clients))
            run_ids += [each.run.id for each in found]
        await asyncio.sleep(STORED_WITHIN_SECONDS)
        [stored] = await (await db.execute("SELECT count(*) FROM runs WHERE id = ANY(%s)", [run_ids])).fetchone()
    print(
        f"{len(clients)} gateways stored {stored} of {len(run_ids)} records while the write lock was held.", flush=True
    )
    return len(run_ids) - stored
