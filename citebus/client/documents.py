"""Storing and reading documents."""

import asyncio
import hashlib
import os
import stat
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from typing import IO

from citebus.client.calling import Caller
from citebus.client.channel import translated
from citebus.client.ingested import Content, Ingested, Listener, OnClash, OnProgress
from citebus.client.records import ingest_records
from citebus.contracts.linking import RELATIONS
from citebus.errors import CitebusError, ConflictError, InvalidInputError
from citebus.formats import metadata as values
from citebus.formats.names import holds_records, spoken
from citebus.v1 import documents_pb2 as pb
from citebus.v1.documents_pb2_grpc import DocumentServiceStub
from citebus.v1.links_pb2 import Link

__all__ = ["DocumentCalls", "Ingested", "OnClash", "OnProgress"]

UPLOAD_PIECE = 512 * 1024
_ON_CLASH = {
    "": pb.ON_CLASH_UNSPECIFIED,
    "keep_both": pb.ON_CLASH_KEEP_BOTH,
    "replace": pb.ON_CLASH_REPLACE,
    "refuse": pb.ON_CLASH_REFUSE,
}


class DocumentCalls(Caller):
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
        conversation_id: str = "",
        reread: bool = False,
        on_clash: OnClash = "",
        replaces: str = "",
        on_wait: OnProgress | None = None,
        wait: bool = True,
    ) -> Ingested:
        """Uploads a file unless it is stored already, and returns when it can be searched.

        With no `origin`, the file replaces the document of its name. With one, it replaces only the document that
        came from there, and `on_clash` says what to do about another of that name. `replaces` names the stored
        document that the file is a new version of.

        With a conversation, the file becomes its attachment, which nothing outside it retrieves.
        Otherwise each record of a JSON Lines file becomes a document, and a bad line fails alone.

        `on_wait` is told why the file cannot be read yet. Without `wait`, this returns once the server has the file.
        """
        file = Path(path)
        name = name or file.name
        listener = Listener(on_progress, on_wait)
        if on_clash not in _ON_CLASH:
            raise InvalidInputError(f"on_clash must be keep_both, replace or refuse, and not {on_clash!r}.")
        if replaces and holds_records(name):
            raise InvalidInputError("A JSON Lines file holds many documents, so it cannot replace a single one.")
        with translated(self.address):
            header = pb.UploadHeader(
                name=name,
                connection=connection,
                conversation_id=conversation_id,
                origin=origin,
                metadata=values.pack(metadata or {}),
                bulk=bulk,
                reread=reread,
                on_clash=_ON_CLASH[on_clash],
                replaces=replaces,
            )
            try:
                facts = await asyncio.to_thread(file.stat)
                if not stat.S_ISREG(facts.st_mode):
                    raise InvalidInputError("It is not an ordinary file.")
                header.size = facts.st_size
                if holds_records(name) and not conversation_id:
                    return await ingest_records(file, header, self._store_all, listener)
                receipt = await self._upload(lambda: file.open("rb"), header)
                return await self._settled(receipt, listener) if wait else _ingested(receipt, [])
            except OSError as error:
                raise InvalidInputError(f"The file cannot be read: {error.strerror}.") from None

    async def _store(self, header: pb.UploadHeader, content: Content, listener: Listener) -> Ingested:
        with translated(self.address):
            return await self._settled(await self._upload(content, header), listener)

    async def _store_all(self, files: list[pb.WholeUpload], listener: Listener) -> list[Ingested | CitebusError]:
        receipts: Sequence[pb.Receipt] = []
        if len(files) > 1:
            send = partial(self._call, DocumentServiceStub(self._channel).UploadDocuments, pb.UploadDocumentsRequest)
            # If one is refused, they go one by one, so that it fails alone.
            with suppress(InvalidInputError, ConflictError):
                receipts = (await self._patiently(partial(send, uploads=files))).receipts
        job_ids = [receipt.job_id for receipt in receipts if receipt.job_id]
        ended = await self._watch(job_ids[0], listener, job_ids[1:]) if job_ids else {}
        outcomes: list[Ingested | CitebusError] = []
        for file, receipt in zip_longest(files, receipts):
            try:
                if receipt is None:
                    outcomes.append(await self._store(file.header, partial(BytesIO, file.data), listener))
                else:
                    outcomes.append(await self._settled(receipt, listener, ended.get(receipt.job_id)))
            except CitebusError as error:
                # A refusal or a failed job is this file's. Any other error would meet every file.
                if type(error) not in (InvalidInputError, ConflictError, CitebusError):
                    raise
                outcomes.append(error)
        return outcomes

    async def _settled(self, receipt: pb.Receipt, listener: Listener, job: pb.Job | None = None) -> Ingested:
        """`job` is the receipt's, if it is known to have ended."""
        if not receipt.job_id:
            return _ingested(receipt, [])
        job = job or (await self._watch(receipt.job_id, listener))[receipt.job_id]
        after_failure = " The earlier version is still in use." if receipt.change == pb.CHANGE_REPLACED else ""
        return _ingested(receipt, _warnings_of(job, after_failure))

    async def _upload(self, content: Content, header: pb.UploadHeader) -> pb.Receipt:
        offer = partial(
            self._call, DocumentServiceStub(self._channel).OfferDocument, pb.OfferDocumentRequest, header=header
        )

        async def upload() -> pb.UploadDocumentResponse:
            with content() as file:
                return await DocumentServiceStub(self._channel).UploadDocument(
                    _pieces(header, file), metadata=self._headers
                )

        if header.size > 16 * UPLOAD_PIECE:
            await self._patiently(offer)  # A file over the limit is refused before the time is spent to hash it.
        with content() as file:
            header.sha256 = (await asyncio.to_thread(hashlib.file_digest, file, "sha256")).hexdigest()
        offered = await self._patiently(offer)
        return offered.receipt if offered.HasField("receipt") else (await self._patiently(upload)).receipt

    async def _watch(self, job_id: str, listener: Listener, others: Sequence[str] = ()) -> dict[str, pb.Job]:
        """Waits until the job has ended. Gives it by its id, and those of the others that have ended too."""

        async def watch() -> dict[str, pb.Job]:
            request = pb.WatchJobRequest(job_id=job_id, other_job_ids=others)
            async for update in DocumentServiceStub(self._channel).WatchJob(request, metadata=self._headers):
                if update.job.detail and update.job.state != pb.STATE_READY:
                    listener.tell(update.job.detail, waiting=update.job.waiting)
            return {job_id: update.job} | {job.id: job for job in update.others_ended}

        return await self._patiently(watch)

    async def _wait(self, job_id: str, listener: Listener) -> list[str]:
        return _warnings_of((await self._watch(job_id, listener))[job_id])

    async def documents(self, connection: str = "") -> list[pb.Document]:
        rpc = DocumentServiceStub(self._channel).ListDocuments
        return await self._pages(rpc, pb.ListDocumentsRequest, "documents", None, connection=connection)

    async def read(self, name: str, connection: str = "", *, conversation_id: str = "") -> pb.ReadDocumentResponse:
        """The document, its pages, and the whole text that citations' offsets refer to."""
        with translated(self.address):
            request = pb.ReadDocumentRequest(name=name, connection=connection, conversation_id=conversation_id)
            pieces = [
                piece
                async for piece in DocumentServiceStub(self._channel).ReadDocument(request, metadata=self._headers)
            ]
        pieces[0].text = "".join(piece.text for piece in pieces)
        return pieces[0]

    async def move(self, name: str, to: str, connection: str = "") -> pb.Document:
        """Moves a document to the connection `to`, and returns when searches find it there."""
        return await self._change(name=name, connection=connection, move_to=to)

    async def label(
        self,
        name: str,
        connection: str = "",
        *,
        add: Mapping[str, values.Value] | None = None,
        remove: Sequence[str] = (),
    ) -> pb.Document:
        """Changes a document's metadata, and returns when filters go by the new."""
        changes = {"set_labels": values.pack(add or {}), "remove_labels": remove}
        return await self._change(name=name, connection=connection, **changes)

    async def links(self, name: str = "", connection: str = "") -> list[Link]:
        """The amendments, drafts and editions. With a name, only the links that this document is part of."""
        rpc = DocumentServiceStub(self._channel).ListLinks
        return await self._pages(rpc, pb.ListLinksRequest, "links", None, name=name, connection=connection)

    async def set_link(
        self, name: str, relation: str, other: str = "", *, connection: str = "", other_connection: str = ""
    ) -> list[Link]:
        """The relation is "amends", "draft-of", "replaced-by" or "stands-alone". "automatic" undoes a correction."""
        if relation not in RELATIONS:
            raise InvalidInputError(f"The relation must be one of: {', '.join(RELATIONS)}.")
        request = {"name": name, "connection": connection, "other": other, "other_connection": other_connection}
        rpc = DocumentServiceStub(self._channel).SetLink
        return list((await self._call(rpc, pb.SetLinkRequest, relation=RELATIONS[relation], **request)).links)

    async def rename(self, name: str, to: str, connection: str = "") -> pb.Document:
        """Says that its file has another name now. It keeps its flags and decisions."""
        return await self._change(name=name, connection=connection, rename_to=to)

    async def _change(self, **request: object) -> pb.Document:
        rpc = DocumentServiceStub(self._channel).ChangeDocument
        changed = await self._call(rpc, pb.ChangeDocumentRequest, **request)
        for job_id in changed.job_ids:
            await self._wait(job_id, Listener())
        return changed.document

    async def delete(self, name: str, connection: str = "", *, conversation_id: str = "") -> pb.Document:
        which = {"name": name, "connection": connection, "conversation_id": conversation_id}
        return (
            await self._call(DocumentServiceStub(self._channel).DeleteDocument, pb.DeleteDocumentRequest, **which)
        ).document

    async def answers_erased_with(self, name: str, connection: str = "", *, conversation_id: str = "") -> int:
        """How many stored answers deleting the document would erase, because they may repeat it."""
        which = {"name": name, "connection": connection, "conversation_id": conversation_id}
        rpc = DocumentServiceStub(self._channel).DeleteDocument
        return (await self._call(rpc, pb.DeleteDocumentRequest, dry_run=True, **which)).erased_answers


def _warnings_of(ended: pb.Job, after_failure: str = "") -> list[str]:
    if ended.state == pb.STATE_FAILED:
        raise CitebusError(ended.error + after_failure)
    return list(ended.warnings)


def _ingested(receipt: pb.Receipt, warnings: list[str]) -> Ingested:
    change = spoken(pb.Change.Name(receipt.change))
    return Ingested(receipt.name, receipt.document_id, change, [*receipt.warnings, *warnings])


async def _pieces(header: pb.UploadHeader, file: IO[bytes]) -> AsyncIterator[pb.UploadDocumentRequest]:
    yield pb.UploadDocumentRequest(header=header)
    while data := await asyncio.to_thread(file.read, UPLOAD_PIECE):
        yield pb.UploadDocumentRequest(data=data)
