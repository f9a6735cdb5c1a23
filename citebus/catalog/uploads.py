"""What the gateway changes: accepting an upload, and deleting a document."""

import time
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from citebus.catalog import jobs, tables, versions
from citebus.catalog.originals import Incoming, Originals
from citebus.catalog.tables import documents, new_id, report_sources, reports, run_sources, runs
from citebus.formats import metadata
from citebus.v1 import documents_pb2 as pb

# A receipt, and the jobs to publish.
Outcome = tuple[pb.Receipt | None, list[jobs.Job]]


def match(db: Connection, connection_id: str, header: pb.UploadHeader) -> Outcome:
    """Settles an upload whose bytes are stored already and have not failed. No receipt when they are needed."""
    stored = _find(db, connection_id, header.name)
    if header.reread or stored is None or stored.sha256 != header.sha256 or stored.state == jobs.State.FAILED:
        return None, []
    relabels = _relabel(db, stored, header)
    if stored.state != jobs.State.READY:
        return pb.Receipt(document_id=stored.id, change=_change_to(stored), job_id=stored.job_id), relabels
    if relabels:
        return pb.Receipt(document_id=stored.id, change=pb.CHANGE_METADATA, job_id=relabels[0].id), relabels
    return pb.Receipt(document_id=stored.id, change=pb.CHANGE_NONE), []


def accept(
    db: Connection, originals: Originals, connection_id: str, header: pb.UploadHeader, incoming: Incoming
) -> Outcome:
    if (matched := match(db, connection_id, header))[0]:
        return matched
    stored = _find(db, connection_id, header.name)
    document_id, version_id = stored.id if stored else new_id(), new_id()
    newest = {"latest_version_id": version_id, "updated_at": time.time()}
    relabels = _relabel(db, stored, header) if stored else []
    if stored:
        db.execute(update(documents).where(documents.c.id == document_id).values(newest))
    else:
        labels = {
            "name": header.name,
            "origin": header.origin,
            "metadata": metadata.unpack(header.metadata),
            "metadata_revision": 1 if header.metadata else 0,
        }
        db.execute(insert(documents).values(id=document_id, connection_id=connection_id, **labels, **newest))
    job = jobs.add(db, jobs.Kind.INGEST, version_id, bulk=header.bulk, connection_id=connection_id)
    facts = {"document_id": document_id, "job_id": job.id, "sha256": incoming.sha256, "size": incoming.size}
    db.execute(insert(tables.versions).values(id=version_id, **facts))
    kept = [version_id, stored.current_version_id] if stored else [version_id]
    sweeps = versions.erase_others(db, document_id, kept, "A newer upload replaced it before it was ready.")
    originals.keep(incoming)
    return pb.Receipt(document_id=document_id, change=_change_to(stored), job_id=job.id), [job, *sweeps, *relabels]


def delete_document(db: Connection, document_id: str) -> list[jobs.Job]:
    """Erases its text, from stored runs and reports too. Gives the jobs that clear the indexes and the original."""
    drew_on_it = select(run_sources.c.run_id).where(run_sources.c.document_id == document_id)
    db.execute(update(runs).where(runs.c.id.in_(drew_on_it)).values(outcome=None, details=None))
    quoted_it = select(report_sources.c.report_id).where(report_sources.c.document_id == document_id)
    db.execute(update(reports).where(reports.c.id.in_(quoted_it)).values(info=None, publication=None))
    sweeps = versions.erase_others(db, document_id, [], "The document was deleted before it was ready.")
    db.execute(delete(documents).where(documents.c.id == document_id))
    return sweeps


def _find(db: Connection, connection_id: str, name: str) -> Row[Any] | None:
    latest = tables.versions
    query = (
        select(documents, latest.c.sha256, latest.c.job_id, tables.jobs.c.state)
        .join_from(documents, latest, latest.c.id == documents.c.latest_version_id)
        .join(tables.jobs, tables.jobs.c.id == latest.c.job_id)
    )
    return db.execute(query.where(documents.c.connection_id == connection_id, documents.c.name == name)).first()


def _change_to(stored: Row[Any] | None) -> "pb.Change.ValueType":
    return pb.CHANGE_REPLACED if stored and stored.current_version_id else pb.CHANGE_ADDED


def _relabel(db: Connection, stored: Row[Any], header: pb.UploadHeader) -> list[jobs.Job]:
    """Gives the job that tells the indexes, if the metadata changed."""
    change = update(documents).where(documents.c.id == stored.id)
    if header.origin not in ("", stored.origin):
        db.execute(change.values(origin=header.origin))
    merged = ({} if header.replace_metadata else stored.metadata) | metadata.unpack(header.metadata)
    # Compared as messages, because Python holds that True equals 1.
    if metadata.pack(merged) == metadata.pack(stored.metadata):
        return []
    db.execute(change.values(metadata=merged, metadata_revision=stored.metadata_revision + 1))
    return [jobs.add(db, jobs.Kind.RELABEL, stored.id, bulk=header.bulk, connection_id=stored.connection_id)]
