"""Literature reports, and reference lists."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from citebus.client.channel import translated
from citebus.client.documents import UPLOAD_PIECE
from citebus.client.history import HistoryCalls, OnStage
from citebus.errors import InvalidInputError, past_limit
from citebus.formats.definitions import explained, struct
from citebus.v1 import research_pb2 as pb
from citebus.v1.research_pb2_grpc import ResearchServiceStub

File = str | os.PathLike[str]


class ResearchCalls(HistoryCalls):
    async def research(
        self,
        topic: str = "",
        *,
        papers: File | Sequence[File] = (),
        providers: Sequence[str] = (),
        config: Mapping[str, Any] | None = None,
        pipeline: str = "",
        connections: Sequence[str] = (),
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        based_on: str = "",
        on_stage: OnStage | None = None,
    ) -> pb.ResearchResult:
        """Returns when the report is stored. `papers` are reference files. Cancelling this stops the run.

        `include` and `exclude` name papers by title, DOI or id. `based_on` is a report to build again with them.
        """
        lists = {"providers": providers, "connections": connections, "include": include, "exclude": exclude}
        requests = await self._research_requests(
            papers, config, lists, topic=topic, pipeline=pipeline, based_on=based_on
        )
        result = pb.ResearchResult()
        call = ResearchServiceStub(self._channel).Research(iter(requests), metadata=self._headers)

        async def read_event() -> str:
            """Gives the run's id, which is empty at the end of the stream."""
            with translated(self.address):
                event = await call.read()
            if not isinstance(event, pb.ResearchResponse):
                return ""
            if on_stage and event.HasField("stage"):
                on_stage(event.stage)
            result.MergeFrom(event.result)
            return event.run_id

        run_id = ""
        try:
            run_id = await self._started(read_event())
            while await read_event():
                pass
        except asyncio.CancelledError:
            if run_id:
                await self._cancel_on_leaving(run_id)
            raise
        finally:
            call.cancel()
        return result

    async def start_research(
        self,
        topic: str = "",
        *,
        papers: File | Sequence[File] = (),
        providers: Sequence[str] = (),
        config: Mapping[str, Any] | None = None,
        pipeline: str = "",
        connections: Sequence[str] = (),
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        based_on: str = "",
    ) -> str:
        """Gives the id of the run, which `watch_run` follows. The report will have the same id."""
        lists = {"providers": providers, "connections": connections, "include": include, "exclude": exclude}
        requests = await self._research_requests(
            papers, config, lists, topic=topic, pipeline=pipeline, based_on=based_on
        )
        requests[0].detach = True
        with translated(self.address):
            call = ResearchServiceStub(self._channel).Research(iter(requests), metadata=self._headers)
            events = [event async for event in call]
        return events[0].run_id

    async def _research_requests(
        self,
        papers: File | Sequence[File],
        config: Mapping[str, Any] | None,
        lists: Mapping[str, Sequence[str]],
        **texts: Any,
    ) -> list[pb.ResearchRequest]:
        try:
            settings = struct(config or {})
        except (json_format.ParseError, TypeError, RecursionError) as error:
            raise InvalidInputError(f"The config is wrong: {explained(error)}") from None
        with translated(self.address):
            first = pb.ResearchRequest(config=settings, **texts)
            for name, values in lists.items():
                getattr(first, name).extend([values] if isinstance(values, str) else values)
            pieces = await asyncio.to_thread(self._pieces_of, papers)
        return [first, *(pb.ResearchRequest(file=piece) for piece in pieces)]

    async def dedupe_papers(self, files: File | Sequence[File], *, format: str = "") -> pb.DedupePapersResponse:
        """With a format, the response also has the merged list."""
        with translated(self.address):
            pieces = await asyncio.to_thread(self._pieces_of, files)
            requests = [pb.DedupePapersRequest(format=format), *(pb.DedupePapersRequest(file=each) for each in pieces)]
            return await ResearchServiceStub(self._channel).DedupePapers(iter(requests), metadata=self._headers)

    async def reports(self, limit: int | None = 100) -> list[pb.ReportInfo]:
        """Newest first."""
        rpc = ResearchServiceStub(self._channel).ListReports
        return await self._pages(rpc, pb.ListReportsRequest, "reports", limit)

    async def report(self, report_id: str) -> pb.GetReportResponse:
        return await self._call(ResearchServiceStub(self._channel).GetReport, pb.GetReportRequest, id=report_id)

    async def download_report(self, report_id: str, format: str = "markdown") -> pb.DownloadReportResponse:
        rpc = ResearchServiceStub(self._channel).DownloadReport
        return await self._call(rpc, pb.DownloadReportRequest, id=report_id, format=format)

    async def delete_report(self, report_id: str) -> None:
        await self._call(ResearchServiceStub(self._channel).DeleteReport, pb.DeleteReportRequest, id=report_id)

    def _pieces_of(self, files: File | Sequence[File]) -> list[pb.FilePiece]:
        """Read before the call, since a failure inside a gRPC stream only cancels it."""
        paths = [Path(each) for each in ([files] if isinstance(files, str | os.PathLike) else files)]
        have_one_name = len({path.name for path in paths}) < len(paths)
        room, pieces = self._settings.limits.reference_bytes, []
        for path in paths:
            for piece in _pieces(path, str(path) if have_one_name else path.name):
                if (room := room - len(piece.data)) < 0:
                    limit = self._settings.limits.reference_bytes
                    raise past_limit("The size of the reference files", limit, "bytes", "reference_bytes")
                pieces.append(piece)
        return pieces


def _pieces(path: Path, name: str) -> Iterator[pb.FilePiece]:
    try:
        with path.open("rb") as file:
            yield pb.FilePiece(name=name)
            while data := file.read(UPLOAD_PIECE):
                yield pb.FilePiece(data=data)
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
