"""What the gateway changes: accepting an upload, and deleting a document."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from citebus.catalog import audit, document_audit, identities, jobs, labels, run_erasure, versions
from citebus.catalog.identities import Stored
from citebus.catalog.originals import Incoming, Originals
from citebus.catalog.tables import documents, new_id, report_sources, reports
from citebus.formats import metadata
from citebus.formats.names import record_of
from citebus.v1 import documents_pb2 as pb

# A receipt, and the jobs to publish.
Outcome = tuple[pb.Receipt | None, list[jobs.Job]]


def match(
    db: Connection, who: audit.Actor, originals: Originals, connection_id: str, header: pb.UploadHeader
) -> Outcome:
    """Settles an upload whose bytes are stored whole already and have not failed. No receipt when they are needed."""
    if not header.sha256:
        return None, []
    stored = identities.same_document(db, connection_id, header)
    if stored and stored.sha256 == header.sha256 and not originals.is_intact(header.sha256, header.size or None):
        return None, []
    return _match(db, who, stored, header)


def _match(db: Connection, who: audit.Actor, stored: Stored | None, header: pb.UploadHeader) -> Outcome:
    if header.reread or stored is None or stored.sha256 != header.sha256 or stored.state == jobs.State.FAILED:
        return None, []
    _take_origin(db, stored, header)
    relabels = _relabel(db, stored, header)
    receipt = pb.Receipt(document_id=stored.id, name=stored.name, change=pb.CHANGE_NONE)
    if relabels:
        receipt.change, receipt.job_id = pb.CHANGE_METADATA, relabels[0].id
        document_audit.record(db, who, "document.label", stored.id)
    if stored.state != jobs.State.READY:
        receipt.change, receipt.job_id = _change_to(stored), stored.job_id
    return receipt, relabels


def accept(
    db: Connection,
    who: audit.Actor,
    originals: Originals,
    connection_id: str,
    files: Sequence[tuple[pb.UploadHeader, Incoming]],
) -> list[tuple[pb.Receipt, list[jobs.Job]]]:
    accepted = [_accept(db, who, originals, connection_id, header, incoming) for header, incoming in files]
    originals.keep(*(incoming for _, incoming in files))
    return accepted


def _accept(
    db: Connection,
    who: audit.Actor,
    originals: Originals,
    connection_id: str,
    header: pb.UploadHeader,
    incoming: Incoming,
) -> tuple[pb.Receipt, list[jobs.Job]]:
    place = identities.place_of(db, connection_id, header)
    stored = place.stored
    receipt, relabels = _match(db, who, stored, header)
    if receipt:
        if not originals.is_intact(incoming.sha256, incoming.size):
            receipt.warnings.append("The server's copy of the file was missing or damaged, and has been repaired.")
        return receipt, relabels
    if stored:
        document_id = stored.id
        _take_origin(db, stored, header)
        relabels = _relabel(db, stored, header)
    else:
        document_id = _add_document(db, connection_id, place.name, header)
    job, sweeps = versions.add(db, document_id, incoming.sha256, incoming.size, bulk=header.bulk)
    document_audit.record(db, who, "document.replace" if stored else "document.upload", document_id)
    receipt = pb.Receipt(document_id=document_id, name=place.name, change=_change_to(stored), job_id=job.id)
    # A caller who wants to be asked about a clash also wants to hear of a near one.
    asks = header.on_clash == pb.ON_CLASH_REFUSE and not stored
    if asks and (other := identities.namesake(db, connection_id, place.name)):
        receipt.warnings.append(
            f"It was added beside {other!r}, which is still in use. If that is outdated, delete it."
        )
    return receipt, [job, *sweeps, *relabels]


def _add_document(db: Connection, connection_id: str, name: str, header: pb.UploadHeader) -> str:
    document_id = new_id()
    row = {
        "id": document_id,
        "connection_id": connection_id,
        "name": name,
        "origin": header.origin,
        "given_name": header.name,
        "record_file": record_of(name) or None,
        "metadata": metadata.unpack(header.metadata),
        "metadata_revision": 1 if header.metadata else 0,
        "latest_version_id": "",
        "updated_at": time.time(),
    }
    db.execute(insert(documents), row)
    return document_id


def delete_document(db: Connection, document_id: str) -> list[jobs.Job]:
    """Erases its text, from stored runs and reports too. Gives the jobs that clear the indexes and the original."""
    run_erasure.erase_document(db, document_id)
    quoted_it = select(report_sources.c.report_id).where(report_sources.c.document_id == document_id)
    db.execute(update(reports).where(reports.c.id.in_(quoted_it)).values(info=None, publication=None, request=None))
    sweeps = versions.erase_others(db, document_id, [], "The document was deleted before it was ready.")
    db.execute(delete(documents).where(documents.c.id == document_id))
    return sweeps


def _change_to(stored: Stored | None) -> "pb.Change.ValueType":
    return pb.CHANGE_REPLACED if stored and stored.current_version_id else pb.CHANGE_ADDED


def _take_origin(db: Connection, stored: Stored, header: pb.UploadHeader) -> None:
    """From now on, the file that this upload came from is the document's."""
    if not header.origin:
        return
    # Of two folders that hold the file, the outer one is kept, so that a sync of it still finds the document.
    if identities.is_from(stored.origin, stored.given_name, header) and len(stored.origin) <= len(header.origin):
        return
    # A file has one document. A copy that was made from it earlier stays, as a document with no origin.
    same_file = documents.c.origin == header.origin, documents.c.given_name == header.name
    db.execute(update(documents).where(documents.c.connection_id == stored.connection_id, *same_file).values(origin=""))
    db.execute(
        update(documents).where(documents.c.id == stored.id).values(origin=header.origin, given_name=header.name)
    )


def _relabel(db: Connection, stored: Stored, header: pb.UploadHeader) -> list[jobs.Job]:
    """Gives the job that tells the indexes, if the metadata changed."""
    merged = ({} if header.replace_metadata else stored.metadata) | metadata.unpack(header.metadata)
    return labels.replace(db, stored, merged, bulk=header.bulk)
