"""A version's life: its text is stored, it is indexed, it becomes current, and it is swept away."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from citebus.catalog import generations, jobs, profiles, register_index
from citebus.catalog.originals import Originals
from citebus.catalog.tables import chunks, connections, documents, new_id, texts, versions
from citebus.formats import metadata
from citebus.formats.reader_versions import reader_version
from citebus.v1.artifacts_pb2 import Page, Passage
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexRelabel, IndexWrite
from citebus.v1.profiles_pb2 import Profile

# Building a statement takes longer than running it, so those that each document of a bulk load needs are built once.
_THE_VERSION, _THE_DOCUMENT = versions.c.id == bindparam("version"), documents.c.id == bindparam("document")
_FIND = (
    select(versions.c.id, documents.c.name, *versions.c["sha256", "chunk_count", "format"])
    .join_from(versions, documents)
    .where(_THE_VERSION)
)
_CHANGE = update(versions).where(_THE_VERSION)
_CHANGE_IF_UNSTORED = _CHANGE.where(versions.c.chunk_count == 0)
_CHANGE_DOCUMENT = update(documents).where(_THE_DOCUMENT).returning(*documents.c["connection_id", "current_version_id"])
_OWNER = (
    select(*documents.c["id", "connection_id", "latest_version_id", "metadata", "metadata_revision"])
    .add_columns(versions.c.title, connections.c.review)
    .join_from(versions, documents)
    .join(connections)
    .where(_THE_VERSION)
)
_CHUNKS = (
    select(*chunks.c["ordinal", "section", "text"])
    .where(chunks.c.version_id == bindparam("version"), chunks.c.ordinal.between(bindparam("first"), bindparam("last")))
    .order_by(chunks.c.ordinal)
)
_ERASE_OTHERS = (
    delete(versions)
    .where(versions.c.document_id == bindparam("document"), versions.c.id.not_in(bindparam("kept")))
    .returning(*versions.c["id", "job_id", "sha256"])
)


@dataclass(frozen=True)
class Version:
    id: str
    document_name: str
    sha256: str
    chunk_count: int
    format: str


def find(db: Connection, version_id: str) -> Version | None:
    row = db.execute(_FIND, {"version": version_id}).first()
    return Version(*row) if row else None


def current(db: Connection) -> list[str]:
    return [found for found in db.scalars(select(documents.c.current_version_id)) if found]


def add(db: Connection, document_id: str, sha256: str, size: int, *, bulk: bool) -> tuple[jobs.Job, list[jobs.Job]]:
    """Makes a stored file the document's newest upload. Gives its job, and the sweeps of uploads that it overtakes."""
    version_id = new_id()
    newest = {"document": document_id, "latest_version_id": version_id, "updated_at": time.time()}
    document = db.execute(_CHANGE_DOCUMENT, newest).one()
    job = jobs.add(db, jobs.Kind.INGEST, version_id, bulk=bulk, connection_id=document.connection_id)
    row = {"id": version_id, "document_id": document_id, "job_id": job.id, "sha256": sha256, "size": size}
    db.execute(insert(versions), row)
    kept = [version_id, document.current_version_id]
    return job, erase_others(db, document_id, kept, "A newer upload replaced it before it was ready.")


def store(
    db: Connection,
    version_id: str,
    title: str,
    text: str,
    pages: Sequence[Page],
    passages: Sequence[Passage],
    profile: Profile,
) -> None:
    """A version is stored once, and not at all after it has been erased."""
    facts = {"version": version_id, "title": title, "page_count": len(pages), "chunk_count": len(passages)}
    if not db.execute(_CHANGE_IF_UNSTORED, facts).rowcount:
        return
    db.execute(insert(texts), {"version_id": version_id, "text": text, "pages": _stored(pages)})
    rows = [
        {
            "version_id": version_id,
            "ordinal": ordinal,
            "start": passage.start,
            "section": passage.section,
            "sentences": [[sentence.start, sentence.end] for sentence in passage.sentences],
            "pages": _stored(passage.pages),
            "text": passage.text,
        }
        for ordinal, passage in enumerate(passages)
    ]
    db.execute(insert(chunks), rows)
    profiles.add(db, version_id, profile)


def record_reader(db: Connection, version_id: str, file_format: str) -> None:
    reader = {"format": file_format, "reader_version": reader_version(file_format)}
    db.execute(_CHANGE, {"version": version_id, **reader})


def _stored(pages: Sequence[Page]) -> list[list[int]]:
    """Only a page that is unreadable has a fourth number."""
    return [[page.number, page.start, page.end, *([1] if page.unreadable else [])] for page in pages]


def index_write(db: Connection, version_id: str, first: int, limit: int) -> IndexWrite | None:
    """The next chunks to index, of which a document kept for review has none. None when the version is erased."""
    owner = db.execute(_OWNER, {"version": version_id}).first()
    if owner is None:
        return None
    wanted = {"version": version_id, "first": first, "last": first + limit - 1}
    rows = [] if owner.review else db.execute(_CHUNKS, wanted).all()
    return IndexWrite(
        connection_id=owner.connection_id,
        document_id=owner.id,
        version_id=version_id,
        title=owner.title,
        labels=_labels(owner),
        entries=[IndexEntry(ordinal=row.ordinal, section=row.section, text=row.text) for row in rows],
    )


def relabels(db: Connection, document_id: str) -> list[IndexRelabel]:
    query = select(versions.c.id, *documents.c["metadata", "metadata_revision"]).join_from(versions, documents)
    rows = db.execute(query.where(documents.c.id == document_id).order_by(versions.c.id))
    return [IndexRelabel(version_id=row.id, labels=_labels(row)) for row in rows]


def _labels(document: Row[Any]) -> IndexLabels:
    return IndexLabels(metadata=metadata.pack(document.metadata), revision=document.metadata_revision)


def make_current(db: Connection, job: jobs.Job, indexed: set[int]) -> list[jobs.Job] | None:
    """The compare-and-swap, which also finishes the job. Gives the sweeps that follow from it.

    None means that a reindex began meanwhile, and that its generation needs the version too.
    """
    owner = db.execute(_OWNER, {"version": job.subject}).first()
    if owner is None or owner.latest_version_id != job.subject:
        # An earlier sweep may have run before the last write landed.
        return [jobs.add(db, jobs.Kind.SWEEP, job.subject)]
    if not generations.written(db) <= indexed:
        return None
    if not jobs.finish(db, job):
        return []
    db.execute(_CHANGE_DOCUMENT, {"document": owner.id, "current_version_id": job.subject}).one()
    return erase_others(db, owner.id, [job.subject], "")


def erase_others(db: Connection, document_id: str, kept: Sequence[str | None], why: str) -> list[jobs.Job]:
    """A sweep's subject is the version's id, and after a colon the hash of its original."""
    register_index.touch(db, document_id)
    sweeps = []
    for row in db.execute(_ERASE_OTHERS, {"document": document_id, "kept": [each for each in kept if each]}).all():
        jobs.abandon(db, row.job_id, why)
        sweeps.append(jobs.add(db, jobs.Kind.SWEEP, f"{row.id}:{row.sha256}"))
    return sweeps


def remove_unused_original(db: Connection, originals: Originals, sha256: str) -> None:
    if db.execute(select(versions.c.id).where(versions.c.sha256 == sha256)).first() is None:
        originals.remove(sha256)
