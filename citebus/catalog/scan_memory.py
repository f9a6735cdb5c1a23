"""What a scan takes over from the earlier ones of its document: our side, and the second opinion."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from citebus.catalog.tables import opinions, sides
from citebus.v1.flags_pb2 import Opinion, Scan

MOST_OPINIONS = 5000


def party_of(db: Connection, document_id: str) -> str:
    return db.scalar(select(sides.c.party).filter_by(document_id=document_id)) or ""


def set_party(db: Connection, document_id: str, party: str) -> None:
    db.execute(delete(sides).filter_by(document_id=document_id))
    if party:
        db.execute(insert(sides).values(document_id=document_id, party=party))


def opinions_on(db: Connection, version_id: str) -> Sequence[Opinion]:
    return Scan.FromString(db.scalar(select(opinions.c.body).filter_by(version_id=version_id)) or b"").opinions


def add_opinions(db: Connection, version_id: str, new: Sequence[Opinion]) -> None:
    """Past the limit, the oldest are dropped."""
    if not new:
        return
    by_key = {each.key: each for each in (*opinions_on(db, version_id), *new)}
    body = Scan(opinions=list(by_key.values())[-MOST_OPINIONS:]).SerializeToString()
    db.execute(delete(opinions).filter_by(version_id=version_id))
    db.execute(insert(opinions).values(version_id=version_id, body=body))
