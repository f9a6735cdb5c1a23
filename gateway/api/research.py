import asyncio
import re
import unicodedata
import zlib
from collections.abc import AsyncIterator

from citebus.bus.endpoints import DEDUPE_PAPERS
from citebus.catalog import Catalog, reports
from citebus.catalog.keys import Caller
from citebus.errors import InvalidInputError, NotFoundError
from citebus.formats.report_formats import DOWNLOADS, MERGED_LISTS, Format
from citebus.kit import Host
from citebus.v1 import research_pb2 as pb
from citebus.v1.papers_pb2 import DedupeTask

from ..research.researcher import Researcher
from ..research.uploads import receive
from . import Stream
from .paging import page, to_fetch

LONGEST_FILE_NAME = 60


class ResearchApi:
    descriptor = pb.DESCRIPTOR.services_by_name["ResearchService"]
    # The RPCs that start a run.
    runs = f"{descriptor.full_name}.Research", f"{descriptor.full_name}.DedupePapers"

    def __init__(self, host: Host, catalog: Catalog, researcher: Researcher) -> None:
        self._host = host
        self._catalog = catalog
        self._researcher = researcher

    async def research(
        self, requests: AsyncIterator[pb.ResearchRequest], caller: Caller, send: Stream[pb.ResearchResponse]
    ) -> None:
        request, files = await receive(requests, self._host.settings.limits)
        await send(pb.ResearchResponse(result=await self._researcher.run(request, files, caller, send)))

    async def dedupe_papers(
        self, requests: AsyncIterator[pb.DedupePapersRequest], _: Caller
    ) -> pb.DedupePapersResponse:
        request, files = await receive(requests, self._host.settings.limits)
        if request.format and request.format not in MERGED_LISTS:
            raise InvalidInputError(f"There is no format {request.format!r}. There are: {', '.join(MERGED_LISTS)}.")
        if not files.files:
            raise InvalidInputError("There is no reference file to read.")
        threshold = (await self._researcher.dedupe_settings()).embedding_similarity_threshold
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
                return pb.DownloadReportResponse(file_name=name, media_type=kind.media_type, text=file.text)
        raise InvalidInputError(f"The report has no format {wanted!r}. It has: {', '.join(info.formats)}.")

    async def delete_report(self, request: pb.DeleteReportRequest, caller: Caller) -> pb.DeleteReportResponse:
        await self._catalog.write(reports.remove, caller, request.id)
        return pb.DeleteReportResponse()


def _file_name(topic: str) -> str:
    """Safe in a path and in a header."""
    letters = unicodedata.normalize("NFKD", topic).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:LONGEST_FILE_NAME].rstrip("-") or "report"
