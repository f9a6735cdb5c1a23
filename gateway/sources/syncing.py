"""One sync. Each file is stored in the transaction that notes it, so a sync that is cut off can be made again."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from sqlalchemy import Connection

from citebus.catalog import audit, document_audit, sources, tickets, uploads
from citebus.catalog.jobs import Job
from citebus.catalog.originals import Incoming
from citebus.catalog.sources import Known
from citebus.errors import InvalidInputError, UnavailableError, past_limit
from citebus.formats.names import canonical, checked_name, format_of, holds_records, record_of
from citebus.formats.syncing import Departed, why_not_delete
from citebus.profiles.renaming import rename
from citebus.v1 import documents_pb2 as pb
from citebus.v1.sources_pb2 import SyncOutcome

from ..authoring.applying import add_simple_pipeline
from ..authoring.drafts import Author
from ..runs.attempts import Attempt
from ..runs.run import Facilities
from .interface import Entry, Listing, Store

T = TypeVar("T")

POLL_SECONDS = 0.25


@dataclass
class Sync:
    facilities: Facilities
    attempt: Attempt
    actor: audit.Actor
    connection_id: str
    store: Store
    allow_many_deletions: bool
    outcome: SyncOutcome = field(default_factory=SyncOutcome)
    # Of the new files that could not be read. Each may be a departed one under another name.
    _unread_sizes: set[int] = field(default_factory=set)

    async def run(self) -> None:
        catalog = self.facilities.catalog
        self.attempt.report(detail="Listing the source.")
        try:
            listing = await asyncio.to_thread(self.store.list)
        except OSError as error:
            cause = error.strerror or error
            raise UnavailableError(f"The source cannot be listed, so nothing was changed: {cause}.") from None
        known = await catalog.read(sources.known, self.connection_id, self.store.location)
        files = self._readable(listing)
        gone = {name: each.sha256 for name, each in known.documents.items() if name not in files}
        # A file in a folder that could not be listed has not left, so a copy of it elsewhere is no renaming.
        departed = Departed({} if listing.unlisted else gone)
        changed = {name: entry for name, entry in files.items() if not _is_unchanged(name, entry, known)}
        self.outcome.unchanged, self.attempt.progress.total = len(files) - len(changed), len(changed)
        for done, (name, entry) in enumerate(changed.items()):
            self.attempt.report(done=done, detail="Fetching the files that changed.")
            await self._take(name, entry, None if name in known.documents else departed, known)
        await self._write(lambda db: self._note_listing(db, listing, known.stamps.keys() - files.keys()))
        left = [name for name in departed.names if known.documents[name].size not in self._unread_sizes]
        await self._delete(left, known, listing)
        while waiting := await catalog.read(sources.count_being_read, self.connection_id):
            self.attempt.report(done=max(len(changed) - waiting, 0), detail="Reading the files.")
            await asyncio.sleep(POLL_SECONDS)
        self.attempt.report(done=len(changed))

    def _readable(self, listing: Listing) -> dict[str, Entry]:
        files = {}
        for entry in sorted(listing.entries, key=lambda each: each.path):
            try:
                format_of(entry.path)
                files[_name_of(entry.path)] = entry
            except InvalidInputError:
                self.outcome.skipped += 1
        return files

    async def _take(self, name: str, entry: Entry, departed: Departed | None, known: Known) -> None:
        """`departed` is given for a new file, which may be one of those under another name."""
        catalog = self.facilities.catalog
        with catalog.originals.receive() as incoming:
            try:
                await asyncio.to_thread(self._fetch, name, entry, incoming)
            except (InvalidInputError, OSError) as error:
                # A file that is refused is fetched again when it changes, and one that could not be read next time.
                stamp, why = entry.stamp, str(error)
                if isinstance(error, OSError):
                    stamp, why = "", f"It cannot be read: {error.strerror or error}."
                    if departed:
                        self._unread_sizes.add(entry.size)
                return await self._write(lambda db: sources.note_file(db, self.connection_id, name, stamp, why))
            former = departed.take_renamed(name, incoming.sha256) if departed else None
            await asyncio.to_thread(catalog.originals.stage, incoming)
            former_id = known.documents[former].id if former else None
            jobs = await self._write(lambda db: self._store(db, name, entry.stamp, incoming, former_id))
        return await tickets.publish(self.facilities.host.bus, jobs)

    def _fetch(self, name: str, entry: Entry, incoming: Incoming) -> None:
        limit = self.facilities.host.settings.limits.file_bytes
        checked_name("file's name", name)
        if holds_records(name) or record_of(name):
            raise InvalidInputError("A JSON Lines file is not synced. Use `citebus ingest --sync` for its records.")

        def write(piece: bytes) -> None:
            if max(entry.size, incoming.size + len(piece)) > limit:
                raise past_limit("The file", limit, "bytes", "file_bytes")
            incoming.write(piece)

        self.outcome.fetched += 1
        self.store.fetch(entry.path, write)
        if not incoming.size:
            raise InvalidInputError("The file is empty.")

    def _store(self, db: Connection, name: str, stamp: str, incoming: Incoming, former_id: str | None) -> list[Job]:
        location, originals = self.store.location, self.facilities.catalog.originals
        is_renamed = False
        if former_id and sources.is_still_from(db, former_id, self.connection_id, location):
            is_renamed = bool(rename(db, self.actor, former_id, name))
        header = pb.UploadHeader(name=name, origin=location, bulk=True, on_clash=pb.ON_CLASH_KEEP_BOTH)
        header.size, header.sha256 = incoming.size, incoming.sha256
        add_simple_pipeline(db, Author(audit.SYSTEM, self.facilities.registry.types, self.facilities.host.settings))
        [(receipt, jobs)] = uploads.accept(db, self.actor, originals, self.connection_id, [(header, incoming)])
        sources.note_file(db, self.connection_id, name, stamp)
        counts = {pb.CHANGE_ADDED: "added", pb.CHANGE_REPLACED: "replaced"}
        count = "renamed" if is_renamed else counts.get(receipt.change, "unchanged")
        setattr(self.outcome, count, getattr(self.outcome, count) + 1)
        return jobs

    def _note_listing(self, db: Connection, listing: Listing, absent: set[str]) -> None:
        sources.forget_files(db, self.connection_id, absent)
        for path, why in listing.unlisted.items():
            sources.note_file(db, self.connection_id, f"{_name_of(path)}/", "", why)

    async def _delete(self, names: list[str], known: Known, listing: Listing) -> None:
        if listing.unlisted:
            self.outcome.problem = "Nothing was deleted, because a part of the source could not be listed."
            return
        refusal = why_not_delete(len(names), len(known.documents))
        if refusal and not self.allow_many_deletions:
            self.outcome.problem = f"{refusal} If that is right, sync again and allow many deletions."
            return

        def delete(db: Connection, document_id: str) -> list[Job]:
            sources.require_in_hand(db, self.connection_id, self.store.location, self.attempt.run.id)
            if not sources.is_still_from(db, document_id, self.connection_id, self.store.location):
                return []
            document_audit.record(db, self.actor, "document.delete", document_id)
            self.outcome.deleted += 1
            return uploads.delete_document(db, document_id)

        for name in names:
            jobs = await self.facilities.catalog.erase(delete, known.documents[name].id)
            await tickets.publish(self.facilities.host.bus, jobs)

    async def _write(self, change: Callable[[Connection], T]) -> T:
        def if_in_hand(db: Connection) -> T:
            sources.require_in_hand(db, self.connection_id, self.store.location, self.attempt.run.id)
            return change(db)

        return await self.facilities.catalog.write(if_in_hand)


def _name_of(path: str) -> str:
    """A file's name need not be valid text."""
    return canonical(os.fsencode(path).decode(errors="replace"))


def _is_unchanged(name: str, entry: Entry, known: Known) -> bool:
    """A document that someone deleted comes back while its file is there."""
    return known.stamps.get(name) == entry.stamp and (name in known.documents or name in known.refused)
