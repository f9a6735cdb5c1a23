"""The gateway: the API, and the executor behind it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from citebus.bus.endpoints import JOB_CHANGES, READ_DOCUMENT, SEARCH_LIBRARY
from citebus.catalog import Catalog, audit, open_catalog, revisions
from citebus.kit import Host, Service
from citebus.profiles.completing import keep_profiling, name_some
from citebus.runtime.running import Gateway
from citebus.runtime.tasks import background, together
from citebus.system.services import GATEWAY

from .api.access import AccessApi
from .api.documents import DocumentApi
from .api.history import HistoryApi
from .api.job_watch import JobWatch
from .api.keys import Keys
from .api.pipelines import PipelineApi
from .api.playbooks import PlaybookApi
from .api.queries import QueryApi
from .api.research import ResearchApi
from .api.scans import ScanApi
from .api.system import SystemApi
from .authoring.applying import end_layout, follow_deployment
from .authoring.drafts import Author
from .planning.registry import Registry
from .questions.runner import Runner
from .research.researcher import Researcher
from .review.scanner import Scanner
from .runs.recorder import Recorder
from .transports import grpc_server
from .transports import http_server as http_server
from .transports.dispatch import Api, rpcs_of


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Gateway]:
    bus, settings = host.bus, host.settings
    async with AsyncExitStack() as stack:
        catalog = await stack.enter_async_context(open_catalog(settings))
        host.readiness.append(catalog.ping)
        registry, keys, recorder = Registry(bus, catalog), Keys(settings, catalog), Recorder(catalog, settings.runs)
        runner, watch = Runner(host, catalog, registry, recorder), JobWatch(catalog, registry)
        stack.push_async_callback(recorder.settle)
        stack.push_async_callback(bus.stop_serving)
        await registry.start()
        await keys.start()
        await recorder.expire()
        await _end_layout_if_alone(catalog, registry)
        await catalog.write(follow_deployment, Author(audit.SYSTEM, registry.types, settings))
        await bus.listen(JOB_CHANGES, watch.notice)
        await bus.serve(READ_DOCUMENT.at(bus.replica).subject, runner.read_for_node)
        researcher = Researcher(host, catalog, registry, recorder, runner.snapshots)
        await bus.serve(SEARCH_LIBRARY.at(bus.replica).subject, researcher.search_library)
        # A small library can then be asked about by name from the first question after an upgrade.
        await name_some(catalog)
        upkeep = recorder.keep_expiring(), watch.measure_queues(), keep_profiling(host, catalog)
        await stack.enter_async_context(background(*upkeep))
        apis: list[Api] = [
            QueryApi(runner),
            DocumentApi(host, catalog, watch, registry, runner.snapshots),
            PipelineApi(host, catalog, registry, runner.snapshots),
            HistoryApi(host, catalog, recorder),
            AccessApi(host, catalog),
            PlaybookApi(host, catalog),
            ScanApi(catalog, Scanner(host, catalog, registry, runner.running)),
            ResearchApi(host, catalog, researcher),
            SystemApi(host, catalog, registry),
        ]
        rpcs = rpcs_of(apis, keys, bus.tracer, settings.bus.capacity)
        # Both servers close at once, so that they share the time to drain.
        servers = AsyncExitStack(), AsyncExitStack()
        stack.push_async_callback(lambda: together(server.aclose() for server in servers))
        address = await servers[0].enter_async_context(grpc_server.serving(rpcs, settings))
        yield Gateway(address, await servers[1].enter_async_context(http_server.serving(rpcs, host, catalog)))


async def _end_layout_if_alone(catalog: Catalog, registry: Registry) -> None:
    """A restart ends a live layout. A replica that joins others is no restart."""
    if await catalog.read(revisions.layout_hash) and GATEWAY not in await registry.roll_call():
        await catalog.write(end_layout, audit.SYSTEM)


service = Service(GATEWAY, setup)
