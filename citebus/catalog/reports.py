"""Literature reports. Each is its principal's own, and is authorised again when it is read."""

import time
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from citebus.catalog import keys, scopes
from citebus.catalog.keys import Caller
from citebus.catalog.tables import documents, report_sources, reports
from citebus.errors import NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1.papers_pb2 import Publication
from citebus.v1.research_pb2 import ReportInfo, StoredResearchRequest


def store(
    db: Connection,
    caller: Caller,
    report_id: str,
    asked: StoredResearchRequest,
    publication: Publication,
    sources: Collection[str],
) -> ReportInfo:
    """What was deleted or taken away while the run went on is dealt with as if the report had been stored first."""
    caller = keys.again(db, caller)
    present = db.scalars(select(documents.c.id).where(documents.c.id.in_(sources))).all()
    report, formats = publication.report, [file.format for file in publication.files]
    info = ReportInfo(paper_count=len(report.papers), partial=report.partial, formats=formats)
    content = {
        "info": info.SerializeToString(),
        "publication": publication.SerializeToString(),
        "request": asked.SerializeToString(),
    }
    topic = asked.request.topic
    facts = {"id": report_id, "principal_id": caller.principal_id, "topic": topic, "source_count": len(sources)}
    # A run that was taken over may have stored its report just before its gateway died.
    db.execute(delete(reports).where(reports.c.id == report_id))
    db.execute(
        insert(reports).values(created_at=time.time(), **facts, **content if len(present) == len(sources) else {})
    )
    if present:
        db.execute(insert(report_sources), [{"report_id": report_id, "document_id": each} for each in present])
    return _info(db, caller, report_id)


def newest(db: Connection, caller: Caller, before: str, limit: int) -> list[ReportInfo]:
    return _infos(db, caller, [reports.c.id < before] if before else [], limit)


def find(db: Connection, caller: Caller, report_id: str) -> tuple[ReportInfo, Publication | None]:
    """No publication when it is withheld."""
    if (info := _info(db, caller, report_id)).withheld:
        return info, None
    return info, Publication.FromString(db.scalars(select(reports.c.publication).where(reports.c.id == info.id)).one())


def request_of(db: Connection, caller: Caller, report_id: str) -> StoredResearchRequest:
    info = _info(db, caller, report_id)
    stored = db.scalars(select(reports.c.request).where(reports.c.id == info.id)).one()
    if info.withheld or stored is None:
        raise NotFoundError("What this report was built from is not kept. Run its topic again, with its files.")
    return StoredResearchRequest.FromString(stored)


def remove(db: Connection, caller: Caller, report_id: str) -> None:
    db.execute(delete(reports).where(reports.c.id == _info(db, caller, report_id).id))


def _info(db: Connection, caller: Caller, report_id: str) -> ReportInfo:
    for info in _infos(db, caller, [reports.c.id == report_id], 1):
        return info
    raise NotFoundError("There is no such report. `citebus reports list` shows yours.")


def _infos(db: Connection, caller: Caller, which: list[ColumnElement[bool]], limit: int) -> list[ReportInfo]:
    readable = (
        select(func.count())
        .join_from(report_sources, documents)
        .where(report_sources.c.report_id == reports.c.id, scopes.within(caller.scope))
        .scalar_subquery()
    )
    query = select(*reports.c["id", "topic", "created_at", "source_count", "info"], readable.label("readable"))
    own = query.where(reports.c.principal_id == caller.principal_id, *which).order_by(reports.c.id.desc())
    infos = []
    for row in db.execute(own.limit(limit)):
        info = ReportInfo(id=row.id, topic=row.topic, created_at=timestamp(row.created_at))
        info.withheld = row.info is None or row.readable < row.source_count
        if not info.withheld:
            info.MergeFromString(row.info)
        infos.append(info)
    return infos
