"""Finds the system that a command talks to, or starts one for it."""

from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from citebus.runtime.running import find_running
from citebus.settings import Settings, TlsSettings, load_settings

# Imported where they are used, so that --help and a service's process don't wait for them.
if TYPE_CHECKING:
    from citebus.client import AsyncClient


def is_running(settings: Settings | None = None) -> bool:
    """False when a command would start the system for itself."""
    settings = settings or load_settings()
    return bool(settings.address or find_running(settings.data_dir))


@asynccontextmanager
async def connected(
    services: Collection[str] | None = None, settings: Settings | None = None
) -> AsyncIterator["AsyncClient"]:
    """If the system has to be started, `services` names those that the command needs."""
    from citebus.client import AsyncClient
    from citebus.client.channel import own_admin_key

    settings = settings or load_settings()
    async with AsyncExitStack() as stack:
        address = key = None
        if not is_running(settings):
            from citebus.bus import MemoryTransport
            from citebus.system.embedded import started, turn
            from citebus.system.services import service_names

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
                address = (await stack.enter_async_context(started(own, MemoryTransport(), names))).address
                key = None if settings.api_key else own_admin_key(settings)
        yield await stack.enter_async_context(AsyncClient(address, key, tls=False if address else None))
