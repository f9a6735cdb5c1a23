"""Reads and chunks uploaded files, and feeds both indexes. It takes its work from the queues."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from citebus.bus.endpoints import BULK_QUEUE, UPLOAD_QUEUE
from citebus.catalog import jobs, open_catalog
from citebus.kit import Host, Service
from citebus.models.files import ModelFiles
from citebus.runtime.tasks import background
from citebus.settings import Settings

from .chunker import Chunker
from .parsers import Parsers
from .work import Work
from .worker import Worker


def load_chunker(settings: Settings) -> Chunker:
    model = ModelFiles(settings.models.embedding)
    return Chunker(model.tokenizer(None), model.embedding_window, settings)


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[None]:
    chunker = await asyncio.to_thread(load_chunker, host.settings)
    queues = [UPLOAD_QUEUE, BULK_QUEUE] * host.settings.ingest.workers
    # Fails now, with the cause, if the bus has no work queues.
    await host.bus.backlog(UPLOAD_QUEUE)
    async with open_catalog(host.settings) as catalog:
        host.readiness.append(catalog.ping)
        await catalog.write(jobs.forget_old)
        with ThreadPoolExecutor(len(queues), "citebus-chunker") as threads:
            parsers = Parsers(host.settings)
            worker = Worker(host, catalog, Work(host, catalog, chunker, parsers, threads))
            async with (
                parsers.running(),
                background(worker.republish(), *(host.bus.work(queue, worker.take) for queue in queues)),
            ):
                yield
            await worker.sweep_before_stopping()


service = Service("ingest", setup)
