import base64

from sqlalchemy import Connection

from citebus.catalog import (
    Catalog,
    changes,
    connections,
    document_audit,
    keys,
    links,
    reading,
    run_erasure,
    scopes,
    tickets,
    uploads,
)
from citebus.catalog.jobs import Job, ended_among
from citebus.catalog.keys import Caller, require
from citebus.errors import InvalidInputError
from citebus.formats import metadata
from citebus.formats.names import canonical, checked_name
from citebus.kit import Host
from citebus.profiles.renaming import rename
from citebus.v1 import documents_pb2 as pb
from citebus.v1.links_pb2 import Link, Relation
from citebus.v1.options_pb2 import ROLE_ADMIN, ROLE_EDITOR

from ..authoring.snapshots import Snapshots
from ..evidence.scope import scope_for, with_attachments
from ..planning.registry import Registry
from ..runs.recorder import Recorder
from . import Stream
from .headers import check_metadata
from .job_watch import JobWatch
from .paging import number_in, page
from .uploads import UploadApi

PAGE_SIZE = 100
TEXT_PIECE = 256 * 1024


class DocumentApi(UploadApi):
    descriptor = pb.DESCRIPTOR.services_by_name["DocumentService"]

    def __init__(
        self,
        host: Host,
        catalog: Catalog,
        watch: JobWatch,
        registry: Registry,
        snapshots: Snapshots,
        recorder: Recorder,
    ) -> None:
        super().__init__(host, catalog, registry, snapshots)
        self._recorder = recorder
        self._watch = watch

    async def watch_job(self, request: pb.WatchJobRequest, caller: Caller, send: Stream[pb.WatchJobResponse]) -> None:
        if len(request.other_job_ids) > PAGE_SIZE:
            raise InvalidInputError(f"At most {PAGE_SIZE} other jobs can be asked about at once.")
        scope, upkeep = await self._catalog.read(with_attachments, caller), caller.principal.role == ROLE_ADMIN

        async def tell(job: pb.Job) -> None:
            others = []
            if job.state in (pb.STATE_READY, pb.STATE_FAILED) and request.other_job_ids:
                others = await self._catalog.read(ended_among, list(request.other_job_ids), scope)
            await send(pb.WatchJobResponse(job=job, others_ended=others))

        await self._watch.follow(request.job_id, scope, upkeep, tell)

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

    async def change_document(self, request: pb.ChangeDocumentRequest, caller: Caller) -> pb.ChangeDocumentResponse:
        def change(db: Connection) -> tuple[pb.Document, list[Job]]:
            scope = keys.again(db, caller).scope
            document = reading.find_document(db, scope, request.name, request.connection)
            jobs = changes.relabel(db, caller.actor, document.id, added, request.remove_labels)
            if request.rename_to:
                document.name = rename(db, caller.actor, document.id, checked_name("new name", request.rename_to))
            if request.move_to:
                target = connections.id_of(db, checked_name("connection's name", request.move_to))
                if not target or target not in scope.connection_ids:
                    raise connections.missing(request.move_to)
                jobs += changes.move(db, caller.actor, document.id, target)
            changed = reading.find_document(db, scope, document.name, request.move_to or document.connection)
            check_metadata(changed.metadata, self._limits)
            return changed, jobs

        check_metadata(request.set_labels, self._limits)
        added = metadata.unpack(request.set_labels)
        document, jobs = await self._catalog.write(change)
        await tickets.publish(self._bus, jobs)
        return pb.ChangeDocumentResponse(document=document, job_ids=[job.id for job in jobs])

    async def list_links(self, request: pb.ListLinksRequest, caller: Caller) -> pb.ListLinksResponse:
        if request.name:
            document = await self._catalog.read(reading.find_document, caller.scope, request.name, request.connection)
            found = await self._catalog.read(links.of_documents, caller.scope, [document.id])
        else:
            found = await self._catalog.read(links.of_scope, caller.scope)
            if request.connection:
                await self._catalog.read(scopes.narrow, caller.scope, [request.connection], [])
                found = [each for each in found if each.document.connection == canonical(request.connection)]
        start = number_in(request) or 0
        items, token = page(request, found[start:], lambda last: found.index(last) + 1)
        return pb.ListLinksResponse(links=items, next_page_token=token)

    async def set_link(self, request: pb.SetLinkRequest, caller: Caller) -> pb.SetLinkResponse:
        if request.relation not in Relation.values():
            raise InvalidInputError("There is no such relation.")

        def correct(db: Connection) -> list[Link]:
            scope = keys.again(db, caller).scope
            document = reading.find_document(db, scope, request.name, request.connection)
            other_id = (
                reading.find_document(db, scope, request.other, request.other_connection).id if request.other else ""
            )
            links.correct(db, caller.actor, document.id, request.relation, other_id)
            return links.of_documents(db, scope, [document.id])

        return pb.SetLinkResponse(links=await self._catalog.write(correct))

    async def delete_document(self, request: pb.DeleteDocumentRequest, caller: Caller) -> pb.DeleteDocumentResponse:
        if not request.conversation_id:
            require(caller, ROLE_EDITOR, "delete documents")
        scope = await self._catalog.read(scope_for, caller, request.conversation_id)
        document = await self._catalog.read(reading.find_document, scope, request.name, request.connection)
        await self._recorder.settle()
        erased = await self._catalog.read(run_erasure.count_erased_with, document.id)

        def delete(db: Connection) -> list[Job]:
            document_audit.record(db, caller.actor, "document.delete", document.id)
            return uploads.delete_document(db, document.id)

        if not request.dry_run:
            await tickets.publish(self._bus, await self._catalog.erase(delete))
        return pb.DeleteDocumentResponse(document=document, erased_answers=erased)
