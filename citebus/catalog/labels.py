"""Changes a document's metadata, whose entries are also called its labels."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, update

from citebus.catalog import jobs
from citebus.catalog.tables import documents
from citebus.formats import metadata


def replace(
    db: Connection, document: Row[Any], labels: Mapping[str, metadata.Value], *, bulk: bool = False
) -> list[jobs.Job]:
    """Gives the job that tells the indexes, if the labels changed."""
    # They are compared as messages, because Python holds that True equals 1.
    if metadata.pack(labels) == metadata.pack(document.metadata):
        return []
    change = update(documents).where(documents.c.id == document.id)
    db.execute(change.values(metadata=labels, metadata_revision=document.metadata_revision + 1))
    return [jobs.add(db, jobs.Kind.RELABEL, document.id, bulk=bulk, connection_id=document.connection_id)]
