"""The gateway: the API, and the executor behind it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from citebus.bus.endpoints import FIND_TO_SCAN, INDEX_OPENED, JOB_CHANGES, READ_DOCUMENT, RUN_CHANGES, SEARCH_LIBRARY
from citebus.catalog import Catalog, audit, open_catalog, revisions
from citebus.kit import Host, Service
from citebus.profiles.completing import keep_profiling, name_some
from citebus.runtime.running import Gateway
from citebus.runtime.tasks import background, together
from citebus.system.services import GATEWAY

from . import artifacts
from .api.access import AccessApi
from .api.documents import DocumentApi
from .api.grids import GridApi
from .api.history import HistoryApi
from .api.job_watch import JobWatch
from .api.keys import Keys
from .api.pipelines import PipelineApi
from .api.playbooks import PlaybookApi
from .api.queries import QueryApi
from .api.research import ResearchApi
from .api.scans import ScanApi
from .api.sources import SourceApi
from .api.system import SystemApi
from .authoring import live_layout
from .authoring.applying import follow_deployment
from .authoring.drafts import Author
from .authoring.snapshots import Snapshots
from .grids.filling import GridKind
from .planning.registry import Registry
from .questions.asking import Questions
from .research.library import search_library
from .research.researcher import ResearchKind
from .review.many_scans import ManyScansKind
from .review.rereading import RereadKind
from .review.targets import find_to_scan
from .runs.index_watch import IndexWatch
from .runs.lifecycle import Lifecycle
from .runs.long_runs import LongRuns
from .runs.node_requests import read_document
from .runs.recorder import Recorder
from .runs.reindexing import ReindexKind
from .runs.run import Facilities
from .runs.watching import RunWatch
from .sources.runs import SyncKind, keep_syncing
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
        facilities, snapshots = Facilities(host, catalog, registry), Snapshots(settings.pipeline.enabled_stages)
        indexes = IndexWatch(host, catalog)
        host.readiness.append(indexes.require_whole)
        lifecycle = Lifecycle(facilities, recorder, indexes)
        questions = Questions(lifecycle, snapshots)
        kinds = (
            GridKind(lifecycle, questions),
            ResearchKind(lifecycle, snapshots),
            ManyScansKind(lifecycle),
            ReindexKind(catalog),
            RereadKind(lifecycle),
            SyncKind(facilities),
        )
        long_runs = LongRuns(facilities, kinds)
        job_watch, run_watch = JobWatch(catalog, registry), RunWatch(catalog, long_runs)
        artifacts.register_installed()
        stack.push_async_callback(recorder.settle)
        stack.push_async_callback(bus.stop_serving)
        await registry.start()
        await keys.start()
        await recorder.expire()
        await _end_layout_if_alone(catalog, registry)
        await catalog.write(follow_deployment, Author(audit.SYSTEM, registry.types, settings))
        await bus.listen(JOB_CHANGES, job_watch.notice)
        await bus.listen(INDEX_OPENED, indexes.forget)
        await bus.listen(RUN_CHANGES, run_watch.notice)
        await bus.serve(READ_DOCUMENT.at(bus.replica).subject, partial(read_document, lifecycle))
        await bus.serve(FIND_TO_SCAN.at(bus.replica).subject, partial(find_to_scan, lifecycle))
        await bus.serve(SEARCH_LIBRARY.at(bus.replica).subject, partial(search_library, lifecycle))
        # A small library can then be asked about by name from the first question after an upgrade.
        await name_some(catalog)
        upkeep = recorder.keep_expiring(), job_watch.measure_queues(), keep_profiling(host, catalog)
        await stack.enter_async_context(background(*upkeep, indexes.keep_watching()))
        await stack.enter_async_context(long_runs.running())
        # A gateway that was started for one command neither takes runs over nor begins any.
        if settings.runs.take_over:
            await stack.enter_async_context(background(keep_syncing(facilities, long_runs)))
        apis: list[Api] = [
            QueryApi(questions),
            DocumentApi(host, catalog, job_watch, registry, snapshots, recorder),
            PipelineApi(host, catalog, registry, snapshots),
            HistoryApi(host, catalog, recorder, long_runs, run_watch),
            AccessApi(host, catalog),
            SourceApi(facilities, long_runs),
            PlaybookApi(host, catalog),
            ScanApi(lifecycle, long_runs),
            GridApi(facilities, long_runs),
            ResearchApi(facilities, snapshots, long_runs, run_watch),
            SystemApi(facilities, long_runs, indexes, recorder),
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
        await catalog.write(live_layout.end_by_restart)


service = Service(GATEWAY, setup)
