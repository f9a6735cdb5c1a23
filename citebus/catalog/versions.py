"""A version's life: its text is stored, it is indexed, it becomes current, and it is swept away."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from citebus.catalog import generations, jobs, profiles, register_index
from citebus.catalog.originals import Originals
from citebus.catalog.tables import chunks, connections, documents, new_id, texts, versions
from citebus.formats import metadata
from citebus.formats.reader_versions import reader_version
from citebus.v1.artifacts_pb2 import Page, Passage
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexRelabel, IndexWrite
from citebus.v1.profiles_pb2 import Profile


@dataclass(frozen=True)
class Version:
    id: str
    document_name: str
    sha256: str
    chunk_count: int
    format: str


def find(db: Connection, version_id: str) -> Version | None:
    query = select(versions.c.id, documents.c.name, *versions.c["sha256", "chunk_count", "format"])
    row = db.execute(query.join_from(versions, documents).where(versions.c.id == version_id)).first()
    return Version(*row) if row else None


def current(db: Connection) -> list[str]:
    return [found for found in db.scalars(select(documents.c.current_version_id)) if found]


def add(db: Connection, document_id: str, sha256: str, size: int, *, bulk: bool) -> tuple[jobs.Job, list[jobs.Job]]:
    """Makes a stored file the document's newest upload. Gives its job, and the sweeps of uploads that it overtakes."""
    version_id = new_id()
    newest = update(documents).values(latest_version_id=version_id, updated_at=time.time())
    document = db.execute(newest.where(documents.c.id == document_id).returning(documents)).one()
    job = jobs.add(db, jobs.Kind.INGEST, version_id, bulk=bulk, connection_id=document.connection_id)
    db.execute(insert(versions).values(id=version_id, document_id=document_id, job_id=job.id, sha256=sha256, size=size))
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
    unstored = update(versions).where(versions.c.id == version_id, versions.c.chunk_count == 0)
    if not db.execute(unstored.values(title=title, page_count=len(pages), chunk_count=len(passages))).rowcount:
        return
    db.execute(insert(texts).values(version_id=version_id, text=text, pages=_stored(pages)))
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
    db.execute(update(versions).where(versions.c.id == version_id).values(reader))


def _stored(pages: Sequence[Page]) -> list[list[int]]:
    """Only a page that is unreadable has a fourth number."""
    return [[page.number, page.start, page.end, *([1] if page.unreadable else [])] for page in pages]


def index_write(db: Connection, version_id: str, first: int, limit: int) -> IndexWrite | None:
    """The next chunks to index, of which a document kept for review has none. None when the version is erased."""
    owners = select(documents, versions.c.title, connections.c.review).join_from(versions, documents).join(connections)
    owner = db.execute(owners.where(versions.c.id == version_id)).first()
    if owner is None:
        return None
    batch = select(chunks.c.ordinal, chunks.c.section, chunks.c.text).order_by(chunks.c.ordinal)
    rows = db.execute(
        batch.limit(0 if owner.review else limit).where(chunks.c.version_id == version_id, chunks.c.ordinal >= first)
    )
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
    still_latest = documents.c.latest_version_id == job.subject
    owner = select(versions.c.document_id).where(versions.c.id == job.subject).scalar_subquery()
    document_id = db.scalar(select(documents.c.id).where(documents.c.id == owner, still_latest))
    if document_id is None:
        # An earlier sweep may have run before the last write landed.
        return [jobs.add(db, jobs.Kind.SWEEP, job.subject)]
    if not generations.written(db) <= indexed:
        return None
    if not jobs.finish(db, job):
        return []
    db.execute(update(documents).where(documents.c.id == document_id).values(current_version_id=job.subject))
    return erase_others(db, document_id, [job.subject], "")


def erase_others(db: Connection, document_id: str, kept: Sequence[str | None], why: str) -> list[jobs.Job]:
    """A sweep's subject is the version's id, and after a colon the hash of its original."""
    others = versions.c.document_id == document_id, versions.c.id.not_in([each for each in kept if each])
    register_index.touch(db, document_id)
    sweeps = []
    for row in db.execute(delete(versions).where(*others).returning(versions)).all():
        jobs.abandon(db, row.job_id, why)
        sweeps.append(jobs.add(db, jobs.Kind.SWEEP, f"{row.id}:{row.sha256}"))
    return sweeps


def remove_unused_original(db: Connection, originals: Originals, sha256: str) -> None:
    if db.execute(select(versions.c.id).where(versions.c.sha256 == sha256)).first() is None:
        originals.remove(sha256)
