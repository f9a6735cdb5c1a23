import asyncio
import re
import unicodedata
import zlib
from collections.abc import AsyncIterator

from citebus.bus.endpoints import DEDUPE_PAPERS
from citebus.catalog import audit, reports
from citebus.catalog.keys import Caller
from citebus.errors import InvalidInputError, NotFoundError, error_for
from citebus.formats.report_formats import DOWNLOADS, MERGED_LISTS, Format
from citebus.v1 import research_pb2 as pb
from citebus.v1.history_pb2 import WatchRunResponse
from citebus.v1.papers_pb2 import DedupeTask

from ..authoring.snapshots import Snapshots
from ..research import rebuilding, researcher
from ..research.uploads import receive
from ..runs.journal import endings_of
from ..runs.long_runs import LongRuns
from ..runs.run import Facilities
from ..runs.watching import RunWatch
from . import Stream
from .paging import page, to_fetch

LONGEST_FILE_NAME = 60


class ResearchApi:
    descriptor = pb.DESCRIPTOR.services_by_name["ResearchService"]
    # The RPCs that start a run.
    runs = f"{descriptor.full_name}.Research", f"{descriptor.full_name}.DedupePapers"

    def __init__(self, facilities: Facilities, snapshots: Snapshots, long_runs: LongRuns, watch: RunWatch) -> None:
        self._host = facilities.host
        self._catalog = facilities.catalog
        self._snapshots = snapshots
        self._long_runs = long_runs
        self._watch = watch

    async def research(
        self, requests: AsyncIterator[pb.ResearchRequest], caller: Caller, send: Stream[pb.ResearchResponse]
    ) -> None:
        request, files = await receive(requests, self._host.settings.limits)
        earlier = pb.StoredResearchRequest()
        if request.based_on:
            earlier = await self._catalog.read(reports.request_of, caller, request.based_on)
        stored = rebuilding.over(earlier, request, files)
        run_id = await self._long_runs.start(researcher.KIND, stored.SerializeToString(), caller)
        if request.detach:
            await send(pb.ResearchResponse(run_id=run_id))
            return

        async def send_stage(event: WatchRunResponse) -> None:
            if event.HasField("stage"):
                await send(pb.ResearchResponse(stage=event.stage, run_id=run_id))

        run = await self._watch.follow(run_id, caller, send_stage)
        if run.error:
            raise error_for(run.error_code, run.error)
        info, publication = await self._catalog.read(reports.find, caller, run_id)
        if publication is None:
            raise NotFoundError(researcher.WITHHELD)
        result = pb.ResearchResult(
            info=info,
            report=publication.report,
            warnings=run.warnings,
            partial=run.partial,
            trace_id=run.trace_id,
            stages=endings_of(run.details.events),
            run=run.info,
        )
        await send(pb.ResearchResponse(result=result, run_id=run_id))

    async def dedupe_papers(
        self, requests: AsyncIterator[pb.DedupePapersRequest], _: Caller
    ) -> pb.DedupePapersResponse:
        request, files = await receive(requests, self._host.settings.limits)
        if request.format and request.format not in MERGED_LISTS:
            raise InvalidInputError(f"There is no format {request.format!r}. There are: {', '.join(MERGED_LISTS)}.")
        if not files.files:
            raise InvalidInputError("There is no reference file to read.")
        threshold = (
            await self._catalog.read(researcher.dedupe_settings, self._snapshots)
        ).embedding_similarity_threshold
        task = DedupeTask(files=files, format=request.format, embedding_similarity_threshold=threshold)
        done = await self._host.call(DEDUPE_PAPERS, task)
        return pb.DedupePapersResponse(
            groups=done.groups,
            records=done.records,
            papers=done.records - sum(len(group.ids) - 1 for group in done.groups),
            warnings=done.warnings,
            merged=(await asyncio.to_thread(zlib.decompress, done.merged.data)).decode() if request.format else "",
        )

    async def list_reports(self, request: pb.ListReportsRequest, caller: Caller) -> pb.ListReportsResponse:
        found = await self._catalog.read(reports.newest, caller, request.page_token, to_fetch(request))
        items, token = page(request, found, lambda each: each.id)
        return pb.ListReportsResponse(reports=items, next_page_token=token)

    async def get_report(self, request: pb.GetReportRequest, caller: Caller) -> pb.GetReportResponse:
        info, publication = await self._catalog.read(reports.find, caller, request.id)
        return pb.GetReportResponse(info=info, report=publication.report if publication else None)

    async def download_report(self, request: pb.DownloadReportRequest, caller: Caller) -> pb.DownloadReportResponse:
        info, publication = await self._catalog.read(reports.find, caller, request.id)
        if publication is None:
            raise NotFoundError(
                "The report is withheld: it drew on a document that has been deleted, or that you may no longer read."
            )
        wanted = request.format or "markdown"
        for file in publication.files:
            if file.format == wanted:
                kind = DOWNLOADS.get(wanted, Format(".txt", "text/plain"))
                name = _file_name(info.topic) + kind.ending
                await self._catalog.write(audit.record, caller.actor, "report.download", info.id, wanted)
                return pb.DownloadReportResponse(
                    file_name=name, media_type=kind.media_type, text=file.text, data=file.data
                )
        raise InvalidInputError(f"The report has no format {wanted!r}. It has: {', '.join(info.formats)}.")

    async def delete_report(self, request: pb.DeleteReportRequest, caller: Caller) -> pb.DeleteReportResponse:
        await self._catalog.write(reports.remove, caller, request.id)
        return pb.DeleteReportResponse()


def _file_name(topic: str) -> str:
    """Safe in a path and in a header."""
    letters = unicodedata.normalize("NFKD", topic).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:LONGEST_FILE_NAME].rstrip("-") or "report"
