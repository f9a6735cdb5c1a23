"""`citebus up`, `serve` and `cluster`."""

import asyncio
import shutil
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from urllib.parse import urlencode

import click

from citebus.errors import SetupError
from citebus.runtime.process import run
from citebus.runtime.running import Running, admin_key_file, advertised
from citebus.runtime.tasks import together
from citebus.runtime.terminal import say
from citebus.settings import Settings, load_settings
from citebus.system.services import GATEWAY, load_service, service_names


@click.command()
def up() -> None:
    """Run the gateway and every service in one process."""
    run(_up(), interrupted=0)


async def _up() -> None:
    from citebus.monitoring.logs import configure_logging
    from citebus.system import embedded

    settings = load_settings()
    configure_logging(settings.log, "all")
    async with embedded.up(settings) as (gateway, transport):
        bus = transport.name
        if not settings.nats.url:
            bus += " (private)" if bus.startswith("NATS") else " (no nats-server is on PATH)"
        say("Citebus is ready. Ctrl-C stops it.", bold=True)
        say(f"  Studio   {_studio_link(gateway.url, settings)}")
        say(f"  gRPC     {gateway.address}")
        say(f"  HTTP     {gateway.url}")
        say(f"  Key      {_key_place(settings)}")
        say(f"  Data     {settings.data_dir}")
        say(f"  Bus      {bus}")
        say(f"  Answers  {'written by the LLM' if settings.llm.base_url else 'quoted from the documents (no LLM)'}")
        await asyncio.Event().wait()


@click.command()
@click.argument("name", metavar="NAME", type=click.Choice(service_names()))
def serve(name: str) -> None:
    """Run the gateway or one service, on NATS.

    NAME is gateway, intent, planner, dense, sparse, rerank, ingest, scan, answer or research.
    """
    load_service(name).run()


def _counts(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, int]:
    counts = dict.fromkeys(service_names(), 1)
    for name, _equals, count in (each.lower().partition("=") for each in given):
        if name not in counts or not count.isdecimal() or (name == GATEWAY and not int(count)):
            raise click.BadParameter(f"Give NAME=COUNT, such as rerank=3. The names are: {', '.join(counts)}.")
        counts[name] = int(count)
    return counts


@click.command()
@click.argument("counts", metavar="[NAME=COUNT]...", nargs=-1, callback=_counts)
def cluster(counts: dict[str, int]) -> None:
    """Run NATS and each replica of each service as a process of its own, such as `cluster rerank=3`."""
    run(_cluster(counts), interrupted=0)


async def _cluster(counts: dict[str, int]) -> None:
    from citebus.system.cluster import Cluster
    from citebus.system.embedded import alone
    from citebus.system.private_nats import private_nats

    settings = load_settings()
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(alone(settings))
        url = token = ""
        if not settings.nats.url:
            if not (program := shutil.which("nats-server")):
                raise SetupError("A cluster needs NATS. Put nats-server on PATH, or set CITEBUS_NATS__URL.")
            nats = await stack.enter_async_context(private_nats(program))
            url, token = nats.url, nats.token.get_secret_value() if nats.token else ""
        bus = {"CITEBUS_NATS__URL": url, "CITEBUS_NATS__TOKEN": token} if url else {}
        running = await stack.enter_async_context(
            Cluster(settings.data_dir, counts, bus, (settings.grpc_port, settings.http_port))
        )
        stack.enter_context(advertised(settings.data_dir, Running(running.address, url, token)))
        say("The Citebus cluster is ready. Ctrl-C stops it.", bold=True)
        say(f"  Replicas {', '.join(f'{name} {count}' for name, count in counts.items())}")
        say(f"  gRPC     {running.address}")
        say(f"  HTTP     {', '.join(f'port {http}' for _, http in running.gateways)}")
        say(f"  Key      {_key_place(settings)}")
        say(f"  Logs     {running.logs}")
        say(f"  Metrics  {running.targets} lists the targets for Prometheus")
        await together(replica.keep_running() for replica in running.replicas)


def _studio_link(url: str, settings: Settings) -> str:
    """The link signs in only when it is printed on a terminal, because redirected output ends up in logs.

    A key that the operator keeps elsewhere is never printed. A browser sends a link's fragment to no server.
    """
    if settings.admin_key or not sys.stdout.isatty():
        return f"{url}/"
    key = admin_key_file(settings.data_dir).read_text().strip()
    return f"{url}/#{urlencode({'token': key})}"


def _key_place(settings: Settings) -> object:
    return "CITEBUS_ADMIN_KEY" if settings.admin_key else admin_key_file(settings.data_dir)
