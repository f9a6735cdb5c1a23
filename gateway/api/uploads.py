"""The RPCs of the document service that store files."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager

from sqlalchemy import Connection

from citebus.catalog import Catalog, audit, connections, conversations, tickets, uploads
from citebus.catalog.jobs import Kind
from citebus.catalog.keys import Caller
from citebus.catalog.originals import Incoming
from citebus.errors import InvalidInputError, UnavailableError
from citebus.kit import Host
from citebus.v1 import documents_pb2 as pb

from ..authoring.applying import add_simple_pipeline
from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshots
from ..planning.registry import Registry
from .destinations import NewConnection, destination
from .headers import check_size, checked, checked_together, complete


class UploadApi:
    def __init__(self, host: Host, catalog: Catalog, registry: Registry, snapshots: Snapshots) -> None:
        self._bus = host.bus
        self._settings = host.settings
        self._registry = registry
        self._snapshots = snapshots
        self._limits = host.settings.limits
        self._catalog = catalog

    async def offer_document(self, request: pb.OfferDocumentRequest, caller: Caller) -> pb.OfferDocumentResponse:
        header = checked(request.header, self._limits)
        [(receipt, jobs)] = await self._catalog.write(self._match, caller, [header])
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
        with _storing(), self._catalog.originals.receive() as incoming:
            await self._receive(requests, incoming)
            complete(header, incoming.size, incoming.sha256)
            await asyncio.to_thread(self._catalog.originals.stage, incoming)
            [(receipt, jobs)] = await self._catalog.write(self._accept, caller, [(header, incoming)])
        await tickets.publish(self._bus, jobs)
        return pb.UploadDocumentResponse(receipt=receipt)

    async def upload_documents(self, request: pb.UploadDocumentsRequest, caller: Caller) -> pb.UploadDocumentsResponse:
        headers, originals = checked_together(request, self._limits), self._catalog.originals
        outcomes = await self._catalog.write(self._match, caller, headers)
        await tickets.publish(self._bus, [job for _, jobs in outcomes for job in jobs])
        with _storing(), ExitStack() as stack:
            needed = [place for place, (receipt, _) in enumerate(outcomes) if receipt is None]
            files = [(headers[place], stack.enter_context(originals.receive())) for place in needed]

            def stage() -> None:
                for place, (_, incoming) in zip(needed, files, strict=True):
                    incoming.write(request.uploads[place].data)
                    originals.stage(incoming)

            await asyncio.to_thread(stage)
            accepted = dict(zip(needed, await self._catalog.write(self._accept, caller, files), strict=True))
        jobs = [job for _, jobs in accepted.values() for job in jobs]
        together = [job for job in jobs if job.kind is Kind.INGEST]
        await tickets.publish(self._bus, [job for job in jobs if job.kind is not Kind.INGEST], together)
        receipts = (accepted.get(place, each)[0] for place, each in enumerate(outcomes))
        return pb.UploadDocumentsResponse(receipts=filter(None, receipts))

    def _match(self, db: Connection, caller: Caller, headers: list[pb.UploadHeader]) -> list[uploads.Outcome]:
        place = destination(db, caller, headers[0], self._snapshots)
        if isinstance(place, NewConnection):
            return [(None, []) for _ in headers]
        return [uploads.match(db, caller.actor, self._catalog.originals, place, header) for header in headers]

    def _accept(
        self, db: Connection, caller: Caller, files: list[tuple[pb.UploadHeader, Incoming]]
    ) -> list[uploads.Outcome]:
        """They all have one destination."""
        if not files:
            return []
        header, notices = files[0][0], []
        place = destination(db, caller, header, self._snapshots)
        if isinstance(place, NewConnection):
            notices = [place.notice] if place.connection.unlabelled else []
            place = connections.make(db, caller.actor, place.connection, place.maker_id)
        if header.conversation_id:
            self._check_room(db, caller, sum(incoming.size for _, incoming in files))
        else:
            add_simple_pipeline(db, Author(audit.SYSTEM, self._registry.types, self._settings))
        accepted = uploads.accept(db, caller.actor, self._catalog.originals, place, files)
        first_receipt, _ = accepted[0]
        first_receipt.warnings.extend(notices)
        return [*accepted]

    def _check_room(self, db: Connection, caller: Caller, size: int) -> None:
        limit = self._limits.attachment_bytes
        if conversations.attached_bytes(db, caller.principal_id) + size > limit:
            raise InvalidInputError(
                f"Your attachments would take more than {limit:,} bytes in all (CITEBUS_LIMITS__ATTACHMENT_BYTES). "
                "Delete a conversation that has some."
            )

    async def _receive(self, requests: AsyncIterator[pb.UploadDocumentRequest], incoming: Incoming) -> None:
        async for request in requests:
            if request.data:
                check_size(incoming.size + len(request.data), self._limits)
                await asyncio.to_thread(incoming.write, request.data)
        check_size(incoming.size, self._limits)


@contextmanager
def _storing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnavailableError(f"The server cannot store the file: {error.strerror}.") from None
