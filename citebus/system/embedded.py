"""The gateway and the services in one process."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from typing import cast

from citebus.bus import MemoryTransport, Transport
from citebus.bus.shortcut import Shortcut
from citebus.errors import SetupError
from citebus.runtime.datafiles import locked, private_folder
from citebus.runtime.running import Gateway, Running, advertised, find_running
from citebus.settings import NatsSettings, Settings
from citebus.system.private_nats import private_nats
from citebus.system.services import GATEWAY, load_service, service_names

log = logging.getLogger(__name__)


@asynccontextmanager
async def turn(settings: Settings) -> AsyncIterator[Running | None]:
    """Yields the gateway that serves the data folder; or None, with the folder locked for the caller."""
    lock, told = private_folder(settings.data_dir) / "system.lock", False
    while (running := find_running(settings.data_dir)) is None:
        with locked(lock, wait=False) as taken:
            if taken:
                yield None
                return
        if not told:
            log.warning("Waiting for another citebus command that is using %s.", settings.data_dir)
            told = True
        await asyncio.sleep(0.1)
    yield running


@asynccontextmanager
async def alone(settings: Settings) -> AsyncIterator[None]:
    async with turn(settings) as other:
        if other:
            raise SetupError(f"Citebus is already running on {settings.data_dir}, at {other.address}.")
        yield


@asynccontextmanager
async def started(settings: Settings, transport: Transport, names: Collection[str]) -> AsyncIterator[Gateway]:
    """The named services, and the gateway."""
    async with AsyncExitStack() as stack:
        for name in service_names():
            if name in names or name == GATEWAY:
                state = await stack.enter_async_context(load_service(name).running(settings, transport))
        yield cast(Gateway, state)


@asynccontextmanager
async def up(settings: Settings) -> AsyncIterator[tuple[Gateway, Transport]]:
    """Everything, for others to use. Yields the gateway and the bus."""
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(alone(settings))
        nats, private = settings.nats, NatsSettings()
        if not nats.url and (program := shutil.which("nats-server")):
            nats = private = await stack.enter_async_context(private_nats(program))
        transport: Transport = MemoryTransport()
        if nats.url:
            from citebus.bus.nats import connect_nats

            transport = await Shortcut(await stack.enter_async_context(connect_nats(nats))).start()
        gateway = await stack.enter_async_context(started(settings, transport, service_names()))
        token = private.token.get_secret_value() if private.token else ""
        stack.enter_context(advertised(settings.data_dir, Running(gateway.address, private.url, token)))
        yield gateway, transport
