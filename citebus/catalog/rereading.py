"""The documents whose text an older reader made, and reading them again from their stored originals."""

from typing import Any

from sqlalchemy import Connection, Select, case, func, select, update

from citebus.catalog import versions
from citebus.catalog.jobs import UNFINISHED, Job
from citebus.catalog.scopes import within
from citebus.catalog.tables import documents
from citebus.catalog.tables import jobs as job_rows
from citebus.catalog.tables import versions as version_rows
from citebus.formats.reader_versions import LATER_VERSIONS
from citebus.v1.node_pb2 import Scope

PAGE_DOCUMENTS = 50
_CURRENT = version_rows.alias("current_version")
_LATEST = version_rows.alias("latest_version")
_IS_BEING_READ = _LATEST.c.job_id.in_(select(job_rows.c.id).where(UNFINISHED))


def count_outdated(db: Connection, scope: Scope) -> int:
    return _count(db, _read_by_an_older_reader(scope))


def count_under_way(db: Connection, scope: Scope) -> int:
    return _count(db, _read_by_an_older_reader(scope).where(_IS_BEING_READ))


def start_page(db: Connection, scope: Scope, after: str) -> tuple[list[str], list[Job]]:
    """Gives the documents' ids, and the jobs to publish. Each keeps its text until the new one is ready."""
    waiting = _read_by_an_older_reader(scope).where(~_IS_BEING_READ, documents.c.id > after)
    rows = db.execute(waiting.order_by(documents.c.id).limit(PAGE_DOCUMENTS)).all()
    to_publish: list[Job] = []
    for row in rows:
        job, sweeps = versions.add(db, row.id, row.sha256, row.size, bulk=True)
        # The file is the same, so it is no newer than it was.
        db.execute(update(documents).where(documents.c.id == row.id).values(updated_at=row.updated_at))
        to_publish += [job, *sweeps]
    return [row.id for row in rows], to_publish


def _read_by_an_older_reader(scope: Scope) -> Select[Any]:
    """Without the documents that have a newer upload."""
    newest_reader = case(LATER_VERSIONS, value=_CURRENT.c.format, else_=0)
    return (
        select(documents.c.id, documents.c.updated_at, _CURRENT.c.sha256, _CURRENT.c.size)
        .join_from(documents, _CURRENT, _CURRENT.c.id == documents.c.current_version_id)
        .join(_LATEST, _LATEST.c.id == documents.c.latest_version_id)
        .where(within(scope), _CURRENT.c.reader_version < newest_reader, _LATEST.c.sha256 == _CURRENT.c.sha256)
    )


def _count(db: Connection, query: Select[Any]) -> int:
    return db.scalar(select(func.count()).select_from(query.subquery())) or 0
