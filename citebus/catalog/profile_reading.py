"""Reading profiles. Everything here takes a scope, and sees current versions only."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select

from citebus.catalog import scopes
from citebus.catalog.reading import ChunkKey, passes_filter
from citebus.catalog.tables import chunks, connections, documents, profile_clauses, profile_words, profiles, versions
from citebus.v1 import profiles_pb2 as pb
from citebus.v1.flags_pb2 import Terms
from citebus.v1.node_pb2 import Scope

# Counting stops here, since it only has to tell a rare word from a common one.
COMMON = 200

_PROFILED = (
    select(*profiles.c["version_id", "state", "title", "kind", "is_contract", "gap"])
    .add_columns(*documents.c["id", "name", "metadata"], connections.c.name.label("connection"))
    .join_from(profiles, versions)
    .join(documents, (documents.c.id == versions.c.document_id) & (documents.c.current_version_id == versions.c.id))
    .join(connections)
)
_WITH_NAMES = _PROFILED.add_columns(profiles.c.names)
_FREQUENCY = select(func.count()).select_from(
    select(profile_words.c.key).where(profile_words.c.key == bindparam("key")).limit(COMMON).subquery()
)
_A_CONTRACT = select(profiles.c.version_id).where(profiles.c.is_contract).limit(1)


@dataclass(frozen=True)
class Profiled:
    """A document and its profile, which has no terms and no clauses here."""

    id: str
    version_id: str
    name: str
    connection: str
    profile: pb.Profile


def _read(db: Connection, scope: Scope, query: Any, condition: ColumnElement[bool]) -> list[Profiled]:
    """The condition has a shorter way to the rows than the scope has."""
    rows = db.execute(query.where(condition, scopes.within(scope, only_check=True)))
    found = [_profiled(row) for row in rows if passes_filter(scope, row)]
    return sorted(found, key=lambda each: (each.name, each.connection))


def _profiled(row: Row[Any]) -> Profiled:
    profile = pb.Profile(state=row.state, title=row.title, kind=row.kind, is_contract=row.is_contract, gap=row.gap)
    profile.MergeFromString(getattr(row, "names", b""))
    return Profiled(row.id, row.version_id, row.name, row.connection, profile)


def by_id(db: Connection, scope: Scope, document_ids: Collection[str]) -> list[Profiled]:
    return _read(db, scope, _WITH_NAMES, documents.c.id.in_(document_ids))


def with_key(db: Connection, scope: Scope, keys: Collection[str], *, of_party: bool = False) -> list[Profiled]:
    """Those with a word in their names that has one of the keys."""
    having = select(profile_words.c.version_id).where(profile_words.c.key.in_(keys))
    if of_party:
        having = having.where(profile_words.c.of_party)
    return _read(db, scope, _WITH_NAMES, profiles.c.version_id.in_(having))


def frequency(db: Connection, key: str) -> int:
    """Over all documents, so it may choose the order of a search and must decide nothing else."""
    return db.execute(_FREQUENCY, {"key": key}).scalar_one()


def any_contract(db: Connection) -> bool:
    """Over all documents, so it may only save a search that would find nothing."""
    return db.execute(_A_CONTRACT).first() is not None


def party_keys(db: Connection, scope: Scope, initial: str) -> set[str]:
    """The keys of the parties' words that start with a letter."""
    starts_so = profile_words.c.key.between(initial, initial + "zzzzzz")
    query = _PROFILED.with_only_columns(profile_words.c.key, documents.c.metadata).join(
        profile_words, profile_words.c.version_id == profiles.c.version_id
    )
    rows = db.execute(query.where(starts_so, profile_words.c.of_party, scopes.within(scope, only_check=True)))
    return {row.key for row in rows if passes_filter(scope, row)}


def contracts(db: Connection, scope: Scope) -> list[Profiled]:
    """Without their names."""
    return _read(db, scope, _PROFILED, profiles.c.is_contract.is_(True))


def in_state(db: Connection, scope: Scope, *states: int) -> list[Profiled]:
    return _read(db, scope, _PROFILED, profiles.c.state.in_(states))


def clauses(
    db: Connection, scope: Scope, types: Collection[str], *, only_first: bool = False
) -> dict[tuple[str, str], list[pb.ProfileClause]]:
    """By the document's id and the type, the likeliest first."""
    query = _PROFILED.with_only_columns(*documents.c["id", "metadata"], *profile_clauses.c["type", "body"]).join(
        profile_clauses, profile_clauses.c.version_id == profiles.c.version_id
    )
    # For a few documents, SQLite must go by them and not through every clause of the type.
    kind = profile_clauses.c.type.concat("") if scope.document_ids else profile_clauses.c.type
    query = query.where(kind.in_(types), scopes.within(scope, only_check=True))
    if only_first:
        query = query.where(profile_clauses.c.position == 0)
    found = defaultdict(list)
    for row in db.execute(query.order_by(profile_clauses.c.position)):
        if passes_filter(scope, row):
            found[row.id, row.type].append(pb.ProfileClause.FromString(row.body))
    return dict(found)


def chunks_holding(db: Connection, scope: Scope, beginnings: Sequence[str]) -> list[tuple[ChunkKey, str, str]]:
    """Each chunk of a contract whose headings and text have all of these in them, with its document's id and those."""
    text = (chunks.c.section + " " + chunks.c.text).label("words")
    query = _PROFILED.with_only_columns(*chunks.c["version_id", "ordinal"], *documents.c["id", "metadata"], text).join(
        chunks, chunks.c.version_id == profiles.c.version_id
    )
    holds = [text.icontains(each, autoescape=True) for each in beginnings]
    rows = db.execute(query.where(profiles.c.is_contract, scopes.within(scope), *holds).order_by(chunks.c.ordinal))
    return [((row.version_id, row.ordinal), row.id, row.words) for row in rows if passes_filter(scope, row)]


def terms(db: Connection, scope: Scope, document_id: str) -> Terms:
    query = _PROFILED.with_only_columns(profiles.c.terms).where(documents.c.id == document_id, scopes.within(scope))
    return pb.Profile.FromString(db.scalar(query) or b"").terms
