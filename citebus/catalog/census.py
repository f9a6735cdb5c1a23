"""What the indexes have to hold, a page of documents at a time."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from citebus.catalog import generations
from citebus.catalog.jobs import UNFINISHED, Kind
from citebus.catalog.tables import connections, documents, jobs, versions

PAGE_DOCUMENTS = 1_000


@dataclass(frozen=True)
class Page:
    generation: int
    # The revision of its labels, by the id of each version that is to be found.
    revisions: dict[str, int]
    chunks: int
    # The id of the page's last document. Empty when there are no more.
    last: str
    # Tells two readings of a page apart when a document has moved between them.
    connection_ids: list[str]


def page_after(db: Connection, document_id: str) -> Page:
    """Leaves out the documents whose last change a job has still to tell the indexes."""
    telling = select(jobs.c.subject).where(UNFINISHED, jobs.c.kind.in_([Kind.RELABEL, Kind.MOVE]))
    untold = set(db.scalars(telling))
    query = (
        select(*documents.c["id", "connection_id", "current_version_id", "metadata_revision"])
        .add_columns(versions.c.chunk_count, connections.c.review)
        .join_from(documents, versions, versions.c.id == documents.c.current_version_id)
        .join(connections, connections.c.id == documents.c.connection_id)
    )
    rows = db.execute(query.where(documents.c.id > document_id).order_by(documents.c.id).limit(PAGE_DOCUMENTS)).all()
    wanted = [row for row in rows if not row.review and untold.isdisjoint([row.id, row.current_version_id])]
    return Page(
        generation=generations.active(db),
        revisions={row.current_version_id: row.metadata_revision for row in wanted},
        chunks=sum(row.chunk_count for row in wanted),
        last=rows[-1].id if len(rows) == PAGE_DOCUMENTS else "",
        connection_ids=[row.connection_id for row in wanted],
    )
