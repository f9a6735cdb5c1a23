"""Runs one replica of a service as a process of its own, on NATS."""

import asyncio
import json
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from pydantic import SecretStr

from citebus.errors import SetupError
from citebus.runtime.datafiles import private_folder
from citebus.runtime.process import run
from citebus.runtime.running import Gateway, Running, advertised, find_running
from citebus.runtime.terminal import say
from citebus.settings import NatsSettings, Settings, load_settings

# A service's `running` method.
Replica = Callable[..., AbstractAsyncContextManager[object]]


def serve_until_stopped(name: str, running: Replica) -> None:
    run(_serve(name, running), interrupted=0)


async def _serve(name: str, running: Replica) -> None:
    from citebus.bus.nats import connect_nats
    from citebus.monitoring.logs import configure_logging

    settings = load_settings()
    configure_logging(settings.log, name)
    private_folder(settings.data_dir)
    async with AsyncExitStack() as stack:
        transport = await stack.enter_async_context(connect_nats(_bus_to_join(settings)))
        state = await stack.enter_async_context(
            running(settings, transport, monitored=settings.monitor_port is not None)
        )
        where = ""
        if isinstance(state, Gateway):
            where = f" at {state.address} and {state.url}"
            if not find_running(settings.data_dir):
                stack.enter_context(advertised(settings.data_dir, Running(state.address)))
        ready = f"The {name} service is ready{where}, on {transport.name}."
        say(
            json.dumps({"level": "INFO", "service": name, "message": ready}) if settings.log.format == "json" else ready
        )
        await asyncio.Event().wait()


def _bus_to_join(settings: Settings) -> NatsSettings:
    if settings.nats.url:
        return settings.nats
    if (running := find_running(settings.data_dir)) and running.nats_url:
        return NatsSettings(url=running.nats_url, token=SecretStr(running.nats_token))
    raise SetupError(
        "A service needs a NATS server to join. Set CITEBUS_NATS__URL and CITEBUS_NATS__TOKEN, "
        "or start `citebus up` on this data folder with nats-server on PATH."
    )
