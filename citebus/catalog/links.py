"""The links between documents. They are worked out when read, so they never reach outside the reader's scope."""

import time
from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, insert, select

from citebus.catalog import audit, document_audit, register_index, scopes
from citebus.catalog.reading import passes_filter
from citebus.catalog.tables import connections, documents, kinships, link_corrections, versions
from citebus.contracts.linking import Member, links_among
from citebus.errors import InvalidInputError
from citebus.formats.names import spoken
from citebus.runtime.times import timestamp
from citebus.v1 import links_pb2 as pb
from citebus.v1.node_pb2 import Scope

_IS_CURRENT = kinships.c.version_id == documents.c.current_version_id
_DOCUMENTS = (
    select(*documents.c["id", "name", "metadata"], connections.c.name.label("connection"), kinships.c.body)
    .join_from(documents, connections)
    .outerjoin(kinships, _IS_CURRENT)
)


def of_documents(db: Connection, scope: Scope, document_ids: Collection[str]) -> list[pb.Link]:
    """Those that one of the documents is part of. Amendments come in the order of their dates."""
    # Most documents have no kin, and one quick query shows that.
    families = set(db.scalars(_families_with_roles(document_ids)))
    members = _members(db, scope, _in_families(families)) if families else []
    concerned = {*document_ids, *(each.document.id for each in members)}
    corrects = link_corrections.c.document_id.in_(concerned) | link_corrections.c.other_id.in_(document_ids)
    found = _linked(db, scope, members, db.execute(select(link_corrections).where(corrects)).all())
    return [each for each in found if each.document.id in document_ids or each.other.id in document_ids]


def of_scope(db: Connection, scope: Scope) -> list[pb.Link]:
    others = kinships.alias()
    members = _members(db, scope, kinships.c.family.in_(select(others.c.family).where(others.c.role > 0)))
    return _linked(db, scope, members, db.execute(select(link_corrections)).all())


def not_the_same_for_all(db: Connection, document_ids: Collection[str]) -> set[str]:
    """Those whose links may differ between two readers or two days.

    That is so where a family reaches into another connection, has a date to come, or was linked by hand.
    """
    members = select(kinships, *documents.c["id", "connection_id"]).join_from(documents, kinships, _IS_CURRENT)
    by_hand = {each for row in db.execute(select(*link_corrections.c["document_id", "other_id"])) for each in row}
    families = defaultdict(list)
    for row in db.execute(members.where(_in_families(db.scalars(_families_with_roles(document_ids)).all()))):
        families[row.family].append(row)
    found = set(by_hand)
    for rows in families.values():
        editions = (pb.Kinship.FromString(row.body) for row in rows if row.role == pb.RELATION_REPLACED_BY)
        if len({row.connection_id for row in rows}) > 1 or any(each.date > str(date.today()) for each in editions):
            found.update(row.id for row in rows)
    return found.intersection(document_ids)


def _in_families(families: Collection[str]) -> ColumnElement[bool]:
    """By way of the versions, since no index leads from a current version to its document."""
    kin = kinships.alias()
    return documents.c.id.in_(select(versions.c.document_id).join(kin).where(kin.c.family.in_(families)))


def _families_with_roles(document_ids: Collection[str]) -> Select[Any]:
    own = select(kinships.c.family).join(documents, _IS_CURRENT).where(documents.c.id.in_(document_ids))
    return select(kinships.c.family).where(kinships.c.family.in_(own), kinships.c.role + 0 > 0)


def correct(
    db: Connection, who: audit.Actor, document_id: str, relation: "pb.Relation.ValueType", other_id: str
) -> None:
    if other_id == document_id:
        raise InvalidInputError("A document cannot be linked to itself.")
    if relation in (pb.RELATION_AMENDS, pb.RELATION_REPLACED_BY, pb.RELATION_ORDER_UNDER) and not other_id:
        raise InvalidInputError("Name the other document.")
    if other_id and relation in (pb.RELATION_UNSPECIFIED, pb.RELATION_STANDS_ALONE):
        raise InvalidInputError("Say what the document is to the other one.")
    register_index.touch(db, document_id)
    db.execute(delete(link_corrections).where(link_corrections.c.document_id == document_id))
    detail = "as its words say"
    if relation:
        correction = {"relation": relation, "corrected_by": who.principal, "corrected_at": time.time()}
        db.execute(insert(link_corrections).values(document_id=document_id, other_id=other_id or None, **correction))
        detail = spoken(pb.Relation.Name(relation))
    register_index.touch(db, document_id)
    document_audit.record(db, who, "document.link", document_id, detail)


def _members(db: Connection, scope: Scope, condition: Any) -> list[Member]:
    rows = db.execute(_DOCUMENTS.where(condition, scopes.within(scope, only_check=True)))
    found = []
    for row in rows:
        if passes_filter(scope, row):
            kinship = pb.Kinship.FromString(row.body or b"")
            document = pb.LinkedDocument(id=row.id, name=row.name, connection=row.connection, date=kinship.date)
            found.append(Member(document, kinship))
    return found


def _linked(db: Connection, scope: Scope, members: list[Member], corrections: Collection[Row[Any]]) -> list[pb.Link]:
    corrected = []
    if named := {each for row in corrections for each in (row.document_id, row.other_id) if each}:
        visible = {each.document.id: each.document for each in _members(db, scope, documents.c.id.in_(named))}
        corrected = [
            pb.Link(
                document=visible[row.document_id],
                relation=row.relation,
                other=visible.get(row.other_id),
                corrected_by=row.corrected_by,
                corrected_at=timestamp(row.corrected_at),
            )
            for row in corrections
            if row.document_id in visible
        ]
    return links_among(members, corrected)
