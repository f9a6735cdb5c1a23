"""`citebus up` and `citebus serve`."""

import asyncio
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, cast

import click
from pydantic import SecretStr

from citebus.cli.output import say
from citebus.cli.session import run
from citebus.datafiles import private_folder
from citebus.errors import SetupError
from citebus.settings import NatsSettings, Settings, load_settings
from citebus.system.running import Running, admin_key_file, advertised, find_running
from citebus.system.services import GATEWAY, load_service, service_names

if TYPE_CHECKING:
    from citebus.kit import Service


@click.command()
def up() -> None:
    """Run the gateway and every service in one process."""
    run(_up(), interrupted=0)


async def _up() -> None:
    from citebus.system import embedded

    settings = load_settings()
    async with embedded.up(settings) as (gateway, transport):
        bus = transport.name
        if not settings.nats.url:
            bus += " (private)" if bus.startswith("NATS") else " (no nats-server is on PATH)"
        say("Citebus is ready. Ctrl-C stops it.", bold=True)
        say(f"  gRPC     {gateway.address}")
        say(f"  HTTP     {gateway.url}")
        say(f"  Key      {admin_key_file(settings.data_dir)}")
        say(f"  Data     {settings.data_dir}")
        say(f"  Bus      {bus}")
        say(f"  Answers  {'written by the LLM' if settings.llm.base_url else 'quoted from the documents (no LLM)'}")
        await asyncio.Event().wait()


@click.command()
@click.argument("name", metavar="NAME", type=click.Choice(service_names()))
def serve(name: str) -> None:
    """Run the gateway or one service, on NATS.

    NAME is gateway, intent, planner, dense, sparse, rerank, ingest or answer.
    """
    serve_until_stopped(load_service(name))


def serve_until_stopped(service: "Service") -> None:
    run(_serve(service), interrupted=0)


async def _serve(service: "Service") -> None:
    from citebus.bus.nats import connect_nats
    from citebus.system.embedded import Gateway

    settings = load_settings()
    private_folder(settings.data_dir)
    async with AsyncExitStack() as stack:
        transport = await stack.enter_async_context(connect_nats(_bus_to_join(settings)))
        state = await stack.enter_async_context(service.running(settings, transport))
        where = ""
        if service.name == GATEWAY:
            gateway = cast(Gateway, state)
            where = f" at {gateway.address} and {gateway.url}"
            if not find_running(settings.data_dir):
                stack.enter_context(advertised(settings.data_dir, Running(gateway.address)))
        say(f"The {service.name} service is ready{where}, on {transport.name}.")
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
