import asyncio
import base64
from collections.abc import AsyncIterator

from sqlalchemy import Connection

from citebus.catalog import Catalog, audit, connections, reading, scopes, tickets, uploads
from citebus.catalog.keys import Caller
from citebus.catalog.originals import Incoming
from citebus.errors import InvalidInputError, UnavailableError
from citebus.kit import Host
from citebus.v1 import documents_pb2 as pb
from citebus.v1.options_pb2 import ROLE_ADMIN, ROLE_EDITOR

from ..authoring.applying import add_simple_pipeline
from ..authoring.drafts import Author
from ..keys import require
from ..registry import Registry
from ..snapshots import Snapshots
from ..watching import JobWatch
from . import Stream
from .destinations import destination, scope_for, with_attachments
from .headers import check_size, checked

PAGE_SIZE = 100
TEXT_PIECE = 256 * 1024


class DocumentApi:
    descriptor = pb.DESCRIPTOR.services_by_name["DocumentService"]

    def __init__(self, host: Host, catalog: Catalog, watch: JobWatch, registry: Registry, snapshots: Snapshots) -> None:
        self._bus = host.bus
        self._settings = host.settings
        self._registry = registry
        self._snapshots = snapshots
        self._limits = host.settings.limits
        self._catalog = catalog
        self._watch = watch

    async def offer_document(self, request: pb.OfferDocumentRequest, caller: Caller) -> pb.OfferDocumentResponse:
        header = checked(request.header, self._limits)

        def match(db: Connection) -> uploads.Outcome:
            connection_id = destination(db, caller, header, self._snapshots)
            return uploads.match(db, connection_id, header) if connection_id else (None, [])

        receipt, jobs = await self._catalog.write(match)
        await tickets.publish(self._bus, jobs)
        return pb.OfferDocumentResponse(receipt=receipt)

    async def upload_document(
        self, requests: AsyncIterator[pb.UploadDocumentRequest], caller: Caller
    ) -> pb.UploadDocumentResponse:
        first = await anext(requests, None)
        if first is None or not first.HasField("header"):
            raise InvalidInputError("An upload must start with its header.")
        header = checked(first.header, self._limits)
        await self._catalog.read(destination, caller, header, self._snapshots)
        try:
            with self._catalog.originals.receive() as incoming:
                await self._receive(requests, incoming)
                wrong_size = header.HasField("size") and header.size != incoming.size
                if wrong_size or header.sha256 not in ("", incoming.sha256):
                    raise InvalidInputError("The file changed or was cut off while it was sent. Send it again.")
                header.sha256 = incoming.sha256
                await asyncio.to_thread(self._catalog.originals.stage, incoming)
                receipt, jobs = await self._catalog.write(self._accept, caller, header, incoming)
        except OSError as error:
            raise UnavailableError(f"The server cannot store the file: {error.strerror}.") from None
        await tickets.publish(self._bus, jobs)
        return pb.UploadDocumentResponse(receipt=receipt)

    def _accept(self, db: Connection, caller: Caller, header: pb.UploadHeader, incoming: Incoming) -> uploads.Outcome:
        if not destination(db, caller, header, self._snapshots):
            connections.put(db, caller.actor, connections.by_default(header.connection))
        if not header.conversation_id:
            add_simple_pipeline(db, Author(audit.SYSTEM, self._registry.types, self._settings))
        connection_id = header.conversation_id or connections.id_of(db, header.connection) or ""
        return uploads.accept(db, self._catalog.originals, connection_id, header, incoming)

    async def _receive(self, requests: AsyncIterator[pb.UploadDocumentRequest], incoming: Incoming) -> None:
        async for request in requests:
            if request.data:
                check_size(incoming.size + len(request.data), self._limits)
                await asyncio.to_thread(incoming.write, request.data)
        check_size(incoming.size, self._limits)

    async def watch_job(self, request: pb.WatchJobRequest, caller: Caller, send: Stream[pb.WatchJobResponse]) -> None:
        scope, upkeep = await self._catalog.read(with_attachments, caller), caller.principal.role == ROLE_ADMIN
        await self._watch.follow(request.job_id, scope, upkeep, lambda job: send(pb.WatchJobResponse(job=job)))

    async def list_documents(self, request: pb.ListDocumentsRequest, caller: Caller) -> pb.ListDocumentsResponse:
        size = min(request.page_size or PAGE_SIZE, PAGE_SIZE)
        try:
            connection, _, name = base64.b64decode(request.page_token, b"-_", validate=True).decode().partition("\n")
        except ValueError:
            raise InvalidInputError("The page token is not one that this server gave.") from None
        wanted = [request.connection] if request.connection else []
        scope = await self._catalog.read(scopes.narrow, caller.scope, wanted, [])
        found = await self._catalog.read(reading.list_documents, scope, (connection, name), size + 1)
        response = pb.ListDocumentsResponse(documents=found[:size])
        if found[size:]:
            last = f"{found[size - 1].connection}\n{found[size - 1].name}"
            response.next_page_token = base64.urlsafe_b64encode(last.encode()).decode()
        return response

    async def read_document(
        self, request: pb.ReadDocumentRequest, caller: Caller, send: Stream[pb.ReadDocumentResponse]
    ) -> None:
        scope = await self._catalog.read(scope_for, caller, request.conversation_id)
        document = await self._catalog.read(reading.find_document, scope, request.name, request.connection)
        if not document.version_id:
            why = f"It failed: {document.error}" if document.error else "It is still being ingested."
            raise InvalidInputError(f"{document.name} has no text. {why}")
        stored = await self._catalog.read(reading.read_text, scope, document.id)
        text = stored.text
        await send(pb.ReadDocumentResponse(document=document, pages=stored.pages, text=text[:TEXT_PIECE]))
        for start in range(TEXT_PIECE, len(text), TEXT_PIECE):
            await send(pb.ReadDocumentResponse(text=text[start : start + TEXT_PIECE]))

    async def delete_document(self, request: pb.DeleteDocumentRequest, caller: Caller) -> pb.DeleteDocumentResponse:
        if not request.conversation_id:
            require(caller, ROLE_EDITOR, "delete documents")
        scope = await self._catalog.read(scope_for, caller, request.conversation_id)
        document = await self._catalog.read(reading.find_document, scope, request.name, request.connection)
        await tickets.publish(self._bus, await self._catalog.write(uploads.delete_document, document.id))
        return pb.DeleteDocumentResponse(document=document)
