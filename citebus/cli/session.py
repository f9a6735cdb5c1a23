"""Finds the system that a command talks to, or starts one for it."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from typing import TYPE_CHECKING

from citebus.runtime.running import find_running
from citebus.runtime.terminal import note
from citebus.settings import Settings, TlsSettings, load_settings
from citebus.system.services import INGEST, load_service, service_names

# Imported where they are used, so that --help and a service's process don't wait for them.
if TYPE_CHECKING:
    from citebus.bus import Transport
    from citebus.client import AsyncClient

POLL_SECONDS = 0.2


def is_running(settings: Settings | None = None) -> bool:
    """False when a command would start the system for itself."""
    settings = settings or load_settings()
    return bool(settings.address or find_running(settings.data_dir))


@asynccontextmanager
async def connected(
    services: Collection[str] | None = None, settings: Settings | None = None, *, to_search: bool = False
) -> AsyncIterator["AsyncClient"]:
    """If the system has to be started, `services` names those that the command needs.

    A system that is started `to_search` first rebuilds indexes that are behind, since nothing will once it has ended.
    """
    from citebus.client import AsyncClient
    from citebus.client.channel import own_admin_key

    settings = settings or load_settings()
    async with AsyncExitStack() as stack:
        address = key = None
        ingest: AbstractAsyncContextManager[object] | None = None
        if not is_running(settings):
            from citebus.bus import MemoryTransport
            from citebus.system.embedded import started, turn

            if await stack.enter_async_context(turn(settings)) is None:
                own = settings.model_copy(
                    update={
                        "host": "127.0.0.1",
                        "grpc_port": 0,
                        "http_port": 0,
                        "drain_seconds": 0,
                        "tls": TlsSettings(),
                        # This system ends with the command, and would only interrupt another's run again.
                        "runs": settings.runs.model_copy(update={"take_over": False}),
                    }
                )
                names = service_names() if services is None else services
                transport = MemoryTransport()
                address = (await stack.enter_async_context(started(own, transport, names))).address
                if to_search:
                    ingest = nullcontext() if INGEST in names else _ingest(own, transport)
                key = None if settings.api_key else own_admin_key(settings)
        client = await stack.enter_async_context(AsyncClient(address, key, tls=False if address else None))
        if ingest and (await client.status()).catching_up:
            note("An index is behind the catalog. Rebuilding the indexes first.")
            async with ingest:
                while (await client.status()).catching_up:  # noqa: ASYNC110
                    await asyncio.sleep(POLL_SECONDS)
        yield client


@asynccontextmanager
async def _ingest(settings: Settings, transport: "Transport") -> AsyncIterator[None]:
    """Its code is loaded only if this is entered."""
    async with load_service(INGEST).running(settings, transport):
        yield
