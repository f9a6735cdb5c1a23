"""The gateway: the API, and the executor behind it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citebus.catalog import open_catalog
from citebus.kit import Host, Service
from citebus.kit.endpoints import JOB_CHANGES, READ_DOCUMENT

from .api.documents import DocumentApi
from .api.queries import QueryApi
from .api.system import SystemApi
from .grpc_server import Api, serving
from .keys import Keys
from .registry import Registry
from .runner import Runner
from .watching import JobWatch


@dataclass(frozen=True)
class Gateway:
    address: str
    runner: Runner


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Gateway]:
    bus, settings = host.bus, host.settings
    async with open_catalog(settings.data_dir) as catalog:
        registry = Registry(bus, catalog)
        runner, watch = Runner(host, catalog, registry), JobWatch(catalog, registry)
        try:
            await registry.start()
            await bus.listen(JOB_CHANGES, watch.notice)
            await bus.serve(READ_DOCUMENT.at(bus.replica).subject, runner.read_for_node)
            apis: list[Api] = [QueryApi(runner), DocumentApi(host, catalog, watch), SystemApi(host, catalog, registry)]
            async with serving(apis, Keys(settings.data_dir, catalog), settings, bus.tracer) as address:
                yield Gateway(address, runner)
        finally:
            await bus.stop_serving()


service = Service("gateway", setup)
