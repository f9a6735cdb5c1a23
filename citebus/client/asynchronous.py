import asyncio
import hashlib
import os
import stat
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self, TypedDict, Unpack

from citebus import metadata as values
from citebus.client.channel import locate, open_channel, translated
from citebus.errors import CitebusError, InvalidInputError
from citebus.settings import load_settings
from citebus.v1 import documents_pb2, query_pb2, system_pb2
from citebus.v1.documents_pb2_grpc import DocumentServiceStub
from citebus.v1.query_pb2_grpc import QueryServiceStub
from citebus.v1.system_pb2_grpc import SystemServiceStub

OnProgress = Callable[[str], None]

UPLOAD_PIECE = 512 * 1024


class Options(TypedDict, total=False):
    pipeline: str
    top_k: int | None
    # Names that narrow the search.
    connections: Sequence[str]
    documents: Sequence[str]
    # A condition on metadata, such as "year >= 2020".
    filter: str


@dataclass(frozen=True)
class Ingested:
    name: str
    document_id: str
    # "added", "replaced", "metadata" or "none".
    change: str
    warnings: list[str]


class AsyncClient:
    """With no address, it uses CITEBUS_ADDRESS and CITEBUS_API_KEY, or else the local `citebus up`.

    `tls` is the file of a certificate authority to trust, or True for the system's own.
    """

    def __init__(
        self, address: str | None = None, api_key: str | None = None, *, tls: bool | Path | None = None
    ) -> None:
        settings = load_settings()
        self.address, key = locate(address, api_key, settings)
        self._headers = (("authorization", f"Bearer {key}"),) if key else ()
        self._channel = open_channel(self.address, (settings.tls.ca_file or False) if tls is None else tls)
        self._queries = QueryServiceStub(self._channel)
        self._documents = DocumentServiceStub(self._channel)
        self._system = SystemServiceStub(self._channel)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def search(self, query: str, **options: Unpack[Options]) -> query_pb2.SearchResponse:
        with translated(self.address):
            request = query_pb2.SearchRequest(query=query, options=_run_options(options))
            return await self._queries.Search(request, metadata=self._headers)

    async def ask(self, question: str, **options: Unpack[Options]) -> query_pb2.AskResult:
        return [event async for event in self.stream(question, **options)][-1].result

    async def stream(self, question: str, **options: Unpack[Options]) -> AsyncGenerator[query_pb2.AskResponse, None]:
        """Stage events, the evidence, tokens, and last the result. Closing it early stops the run."""
        with translated(self.address):
            request = query_pb2.AskRequest(question=question, options=_run_options(options))
            call = self._queries.Ask(request, metadata=self._headers)
            try:
                async for event in call:
                    yield event
            finally:
                call.cancel()

    async def ingest(
        self,
        path: str | os.PathLike[str],
        *,
        name: str = "",
        connection: str = "",
        metadata: Mapping[str, values.Value] | None = None,
        origin: str = "",
        bulk: bool = False,
        on_progress: OnProgress | None = None,
    ) -> Ingested:
        """Uploads a file unless it is stored already, and returns when it can be searched."""
        file = Path(path)
        name = name or file.name
        with translated(self.address):
            labels = values.pack(metadata or {})
            header = documents_pb2.UploadHeader(
                name=name, connection=connection, metadata=labels, origin=origin, bulk=bulk
            )
            try:
                receipt = await self._upload(file, header)
            except OSError as error:
                raise InvalidInputError(f"The file cannot be read: {error.strerror}.") from None
            warnings = await self._wait(receipt.job_id, on_progress) if receipt.job_id else []
        change = documents_pb2.Change.Name(receipt.change).removeprefix("CHANGE_").lower()
        return Ingested(name, receipt.document_id, change, warnings)

    async def _upload(self, path: Path, header: documents_pb2.UploadHeader) -> documents_pb2.Receipt:
        facts = await asyncio.to_thread(path.stat)
        if not stat.S_ISREG(facts.st_mode):
            raise InvalidInputError("It is not an ordinary file.")
        header.size = facts.st_size

        async def offer() -> documents_pb2.OfferDocumentResponse:
            request = documents_pb2.OfferDocumentRequest(header=header)
            return await self._documents.OfferDocument(request, metadata=self._headers)

        if header.size > 16 * UPLOAD_PIECE:
            await offer()  # A file over the limit is refused before the time is spent to hash it.
        with path.open("rb") as file:
            header.sha256 = (await asyncio.to_thread(hashlib.file_digest, file, "sha256")).hexdigest()
            if (offered := await offer()).HasField("receipt"):
                return offered.receipt
            file.seek(0)
            return (await self._documents.UploadDocument(_pieces(header, file), metadata=self._headers)).receipt

    async def _wait(self, job_id: str, on_progress: OnProgress | None) -> list[str]:
        request = documents_pb2.WatchJobRequest(job_id=job_id)
        async for update in self._documents.WatchJob(request, metadata=self._headers):
            job = update.job
            if on_progress and job.detail and job.state != documents_pb2.STATE_READY:
                on_progress(job.detail)
        if job.state == documents_pb2.STATE_FAILED:
            raise CitebusError(job.error)
        return list(job.warnings)

    async def documents(self, connection: str = "") -> list[documents_pb2.Document]:
        found: list[documents_pb2.Document] = []
        with translated(self.address):
            request = documents_pb2.ListDocumentsRequest(connection=connection)
            while True:
                page = await self._documents.ListDocuments(request, metadata=self._headers)
                found += page.documents
                if not page.next_page_token:
                    return found
                request.page_token = page.next_page_token

    async def read(self, name: str, connection: str = "") -> documents_pb2.ReadDocumentResponse:
        """The document, its pages, and the whole text that citations' offsets refer to."""
        with translated(self.address):
            request = documents_pb2.ReadDocumentRequest(name=name, connection=connection)
            pieces = [piece async for piece in self._documents.ReadDocument(request, metadata=self._headers)]
        pieces[0].text = "".join(piece.text for piece in pieces)
        return pieces[0]

    async def delete(self, name: str, connection: str = "") -> documents_pb2.Document:
        with translated(self.address):
            request = documents_pb2.DeleteDocumentRequest(name=name, connection=connection)
            return (await self._documents.DeleteDocument(request, metadata=self._headers)).document

    async def status(self) -> system_pb2.GetStatusResponse:
        with translated(self.address):
            return await self._system.GetStatus(system_pb2.GetStatusRequest(), metadata=self._headers)

    async def reindex(self, on_progress: OnProgress | None = None) -> None:
        """Rebuilds both indexes from the catalog, and returns when searches use the new ones."""
        with translated(self.address):
            started = await self._system.Reindex(system_pb2.ReindexRequest(), metadata=self._headers)
            await self._wait(started.job_id, on_progress)


def _run_options(options: Options) -> query_pb2.RunOptions:
    if not 0 <= (options.get("top_k") or 0) < 2**32:
        raise InvalidInputError("top_k is out of range.")
    return query_pb2.RunOptions(**options)


async def _pieces(
    header: documents_pb2.UploadHeader, file: IO[bytes]
) -> AsyncIterator[documents_pb2.UploadDocumentRequest]:
    yield documents_pb2.UploadDocumentRequest(header=header)
    while data := await asyncio.to_thread(file.read, UPLOAD_PIECE):
        yield documents_pb2.UploadDocumentRequest(data=data)
