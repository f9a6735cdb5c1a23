from importlib.metadata import version

from citebus.catalog import Catalog, generations, jobs, reading, tickets
from citebus.catalog.keys import Caller
from citebus.kit import Host
from citebus.system.services import INGEST, service_names
from citebus.v1 import system_pb2 as pb
from citebus.v1.options_pb2 import ROLE_ADMIN

from ..planning.registry import Registry
from ..runs import reindexing
from ..runs.long_runs import LongRuns
from .job_watch import NO_INGEST


class SystemApi:
    descriptor = pb.DESCRIPTOR.services_by_name["SystemService"]

    def __init__(self, host: Host, catalog: Catalog, registry: Registry, long_runs: LongRuns) -> None:
        self._long_runs = long_runs
        self._bus = host.bus
        self._trace_url = host.settings.trace_url
        self._catalog = catalog
        self._registry = registry

    async def get_status(self, request: pb.GetStatusRequest, caller: Caller) -> pb.GetStatusResponse:
        live = await self._registry.roll_call()
        documents, chunks = await self._catalog.read(reading.count, caller.scope)
        upkeep = caller.principal.role == ROLE_ADMIN
        waiting = await self._catalog.read(jobs.waiting, caller.scope, upkeep=upkeep)
        if untried := waiting.pop("", 0):
            waiting["Waiting for a free worker." if INGEST in live else f"Waiting: {NO_INGEST}"] = untried
        services = [
            pb.ServiceStatus(
                name=name,
                replicas=live.get(name, []),
                node_types=sorted(kind for kind in self._registry.types if kind.startswith(f"{name}.")),
            )
            for name in dict.fromkeys([*service_names(), *live])
        ]
        return pb.GetStatusResponse(
            version=version("citebus"),
            bus=self._bus.transport.name,
            services=services,
            documents=documents,
            chunks=chunks,
            unfinished_jobs=await self._catalog.read(jobs.count_unfinished, caller.scope, upkeep=upkeep),
            waiting=waiting,
            generation=await self._catalog.read(generations.active),
            trace_url=self._trace_url,
            has_llm=any(self._registry.llm_seconds.values()),
        )

    async def reindex(self, request: pb.ReindexRequest, caller: Caller) -> pb.ReindexResponse:
        job = await self._catalog.write(generations.plan_next)
        await tickets.publish(self._bus, [job])
        run_id = await self._long_runs.start(reindexing.KIND, job.id.encode(), caller)
        return pb.ReindexResponse(job_id=job.id, run_id=run_id)
