import shutil
from importlib.metadata import version

from sqlalchemy import Connection

from citebus.catalog import audit, generations, jobs, reading, rereading, tickets
from citebus.catalog.damage import find_damage
from citebus.catalog.keys import Caller
from citebus.system.services import INGEST, service_names
from citebus.v1 import system_pb2 as pb
from citebus.v1.options_pb2 import ROLE_ADMIN

from ..review.rereading import KIND as REREAD
from ..runs import reindexing
from ..runs.index_watch import IndexWatch
from ..runs.long_runs import LongRuns
from ..runs.recorder import Recorder
from ..runs.run import Facilities
from .job_watch import NO_INGEST

INDEX_CHECK_SECONDS = 3
LEAST_FREE_BYTES = 16 * 1024 * 1024


class SystemApi:
    descriptor = pb.DESCRIPTOR.services_by_name["SystemService"]

    def __init__(self, facilities: Facilities, long_runs: LongRuns, indexes: IndexWatch, recorder: Recorder) -> None:
        self._long_runs = long_runs
        self._indexes = indexes
        self._recorder = recorder
        self._bus = facilities.host.bus
        self._settings = facilities.host.settings
        self._catalog = facilities.catalog
        self._registry = facilities.registry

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
        gaps = await self._indexes.current_gaps(INDEX_CHECK_SECONDS)
        return pb.GetStatusResponse(
            version=version("citebus"),
            bus=self._bus.transport.name,
            services=services,
            documents=documents,
            chunks=chunks,
            unfinished_jobs=await self._catalog.read(jobs.count_unfinished, caller.scope, upkeep=upkeep),
            waiting=waiting,
            generation=await self._catalog.read(generations.active),
            trace_url=self._settings.trace_url,
            has_llm=any(self._registry.llm_seconds.values()),
            outdated_documents=await self._catalog.read(rereading.count_outdated, caller.scope),
            problems=[*gaps, *self._storage_problems()],
            catching_up=bool(gaps and await self._catalog.read(jobs.unfinished, jobs.Kind.REINDEX)),
        )

    def _storage_problems(self) -> list[str]:
        problems = []
        if shutil.disk_usage(self._settings.data_dir).free < LEAST_FREE_BYTES:
            problems.append("The disk of the data folder is full, so nothing more can be stored.")
        if self._recorder.last_failure:
            problems.append(f"The last run could not be stored. {self._recorder.last_failure}")
        return problems

    async def check(self, request: pb.CheckRequest, caller: Caller) -> pb.CheckResponse:
        found = await find_damage(self._catalog)
        for what, is_behind in (await self._indexes.check_now()).items():
            if is_behind is None:
                found.faults.add(part="index", message=f"The {what} was not checked: its service did not answer.")
            elif is_behind:
                found.faults.add(part="index", message=f"The {what} is behind the catalog.")
                if request.repair:
                    job = await self._catalog.write(generations.plan_next)
                    await tickets.publish(self._bus, [job])
                    found.job_id = job.id
        return found

    async def reindex(self, request: pb.ReindexRequest, caller: Caller) -> pb.ReindexResponse:
        job = await self._catalog.write(generations.plan_next)
        await tickets.publish(self._bus, [job])
        run_id = await self._long_runs.start(reindexing.KIND, job.id.encode(), caller)
        return pb.ReindexResponse(job_id=job.id, run_id=run_id)

    async def reread(self, request: pb.RereadRequest, caller: Caller) -> pb.RereadResponse:
        def record(db: Connection, run_id: str) -> None:
            audit.record(db, caller.actor, "document.reread", run_id)

        return pb.RereadResponse(run_id=await self._long_runs.start(REREAD, b"", caller, record))
