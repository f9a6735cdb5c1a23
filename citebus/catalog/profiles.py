"""Stores profiles, and says which are still to be made. `profile_reading` reads them for a request."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from citebus.catalog import register_index
from citebus.catalog.tables import connections, documents, kinships, profile_clauses, profile_words, profiles, versions
from citebus.text.names import telling_words, word_key
from citebus.v1 import profiles_pb2 as pb

# PostgreSQL refuses to index a long value.
LONGEST_PARTIES = 600

# A document that is kept for review is never asked about, so its clauses are left to its scan.
_ASKED_ABOUT = (
    select(profiles.c.version_id, versions.c.title)
    .join_from(profiles, versions)
    .join(documents)
    .join(connections)
    .where(~connections.c.review)
)


def add(db: Connection, version_id: str, profile: pb.Profile) -> None:
    row = {
        "version_id": version_id,
        "state": profile.state,
        "title": profile.title,
        "kind": profile.kind,
        "is_contract": profile.is_contract,
        "parties": "; ".join(profile.parties)[:LONGEST_PARTIES],
        "date": profile.date,
        "gap": "",
        "names": pb.Profile(names=profile.names).SerializeToString(),
        "terms": b"",
    }
    db.execute(insert(profiles), row)
    if family := profile.kinship.family:
        kinship = {"family": family, "role": profile.kinship.role, "body": profile.kinship.SerializeToString()}
        db.execute(insert(kinships).values(version_id=version_id, **kinship))
    of_party: dict[str, bool] = {}
    for name in profile.names:
        for key in map(word_key, telling_words(name.text)):
            of_party[key] = of_party.get(key, False) or name.source == pb.NAME_SOURCE_PARTY
    if words := [{"key": key, "version_id": version_id, "of_party": party} for key, party in of_party.items()]:
        db.execute(insert(profile_words), words)


def title_of(db: Connection, version_id: str) -> str:
    return str(db.scalar(select(versions.c.title).where(versions.c.id == version_id)))


def replace(db: Connection, version_id: str, title: str, profile: pb.Profile) -> None:
    """A contract's clauses are then found again in the background."""
    for table in profile_words, profile_clauses, kinships, profiles:
        db.execute(delete(table).where(table.c.version_id == version_id))
    db.execute(update(versions).where(versions.c.id == version_id).values(title=title))
    add(db, version_id, profile)
    _touch_register(db, version_id)


def replace_missing(db: Connection, named: Mapping[str, pb.Profile]) -> None:
    """A version that has been erased meanwhile, or that another replica has named, is passed over."""
    for version_id, profile in named.items():
        missing = profiles.c.version_id == version_id, profiles.c.state == pb.PROFILE_STATE_MISSING
        if db.execute(delete(profiles).where(*missing)).rowcount:
            add(db, version_id, profile)
            _touch_register(db, version_id)


def complete(db: Connection, version_id: str, found: pb.Profile) -> None:
    """Adds what the scan service found, unless the version has been erased or completed meanwhile."""
    terms = pb.Profile(terms=found.terms).SerializeToString()
    named = update(profiles).where(profiles.c.version_id == version_id, profiles.c.state == pb.PROFILE_STATE_NAMED)
    if not db.execute(
        named.values(state=pb.PROFILE_STATE_COMPLETE, date=found.date, gap=found.gap, terms=terms)
    ).rowcount:
        return
    rows, seen = [], Counter[str]()
    for each in found.clauses:
        kind = each.clause.type
        rows.append({"version_id": version_id, "type": kind, "position": seen[kind], "body": each.SerializeToString()})
        seen[kind] += 1
    if rows:
        db.execute(insert(profile_clauses), rows)
    _touch_register(db, version_id)


def _touch_register(db: Connection, version_id: str) -> None:
    """An amendment's profile bears on its contract's row."""
    register_index.touch(db, db.scalars(select(versions.c.document_id).where(versions.c.id == version_id)).one())


def lacking_clauses(db: Connection, version_ids: Sequence[str]) -> list[str]:
    named = profiles.c.version_id.in_(version_ids), profiles.c.state == pb.PROFILE_STATE_NAMED
    return list(db.scalars(_ASKED_ABOUT.where(*named).order_by(func.random())))


def waiting(db: Connection, state: int, limit: int) -> dict[str, str]:
    """The titles of current versions, by id. The order is random, so that replicas seldom take the same one."""
    query = _ASKED_ABOUT.where(profiles.c.state == state, documents.c.current_version_id == versions.c.id)
    return {row.version_id: row.title for row in db.execute(query.order_by(func.random()).limit(limit))}
