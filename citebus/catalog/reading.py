"""Reading documents and passages. Everything here takes a scope, and sees current versions only."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice, zip_longest
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, literal, or_, select, tuple_

from citebus.catalog import scopes
from citebus.catalog.jobs import State, public_state
from citebus.catalog.tables import (
    LARGEST_INTEGER,
    Text,
    chunks,
    connections,
    documents,
    jobs,
    profiles,
    texts,
    versions,
)
from citebus.errors import InvalidInputError, NotFoundError
from citebus.filtering.matching import matches
from citebus.formats import metadata
from citebus.formats.names import canonical
from citebus.runtime.times import timestamp
from citebus.text.passages import page_at
from citebus.v1.artifacts_pb2 import ChunkRef, Page, Passage
from citebus.v1.documents_pb2 import Document
from citebus.v1.endpoints_pb2 import RunDocument, Section
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import Profile

# A ChunkRef that can be a dictionary's key.
ChunkKey = tuple[str, int]

_latest = versions.alias("latest")
_current = versions.c.id == documents.c.current_version_id
_DOCUMENTS = (
    select(documents, connections.c.name.label("connection"), jobs.c.state, jobs.c.detail)
    .add_columns(*versions.c["title", "sha256", "size", "page_count", "chunk_count"])
    .add_columns(profiles.c.state.label("profile_state"), profiles.c.title.label("profile_title"))
    .add_columns(*profiles.c["kind", "is_contract", "parties", "date", "gap"])
    .join_from(documents, connections)
    .join(_latest, _latest.c.id == documents.c.latest_version_id)
    .join(jobs, jobs.c.id == _latest.c.job_id)
    .outerjoin(versions, _current)
    .outerjoin(profiles, profiles.c.version_id == versions.c.id)
    .order_by(connections.c.name, documents.c.name)
)
_PASSAGES = (
    select(chunks, versions.c.title, *documents.c["id", "name", "metadata"], connections.c.name.label("connection"))
    .join_from(chunks, versions)
    .join(documents, _current & (documents.c.id == versions.c.document_id))
    .join(connections)
)
# With a fixed number of keys the statement is prepared once, and SQLite uses no index for a list of pairs.
KEYS_AT_ONCE = 30
_KEY_NAMES = [(f"version{place}", f"ordinal{place}") for place in range(KEYS_AT_ONCE)]
_BY_KEY = _PASSAGES.add_columns(documents.c.connection_id).where(
    or_(
        *(
            (chunks.c.version_id == bindparam(version)) & (chunks.c.ordinal == bindparam(ordinal))
            for version, ordinal in _KEY_NAMES
        )
    )
)
_BY_ID = select(*documents.c["current_version_id", "metadata"]).where(documents.c.id.in_(bindparam("ids")))


def key_of(ref: ChunkRef) -> ChunkKey:
    return ref.version_id, ref.ordinal


def passages(db: Connection, scope: Scope, keys: Iterable[ChunkKey]) -> dict[ChunkKey, Passage]:
    """This is why a delete or a replacement holds at once, whatever state an index is in."""
    wanted = [key for key in keys if key[1] <= LARGEST_INTEGER]
    is_in_scope, found = scopes.checker(scope), {}
    for start in range(0, len(wanted), KEYS_AT_ONCE):
        parameters: dict[str, object] = {}
        for (version, ordinal), key in zip_longest(_KEY_NAMES, wanted[start : start + KEYS_AT_ONCE]):
            parameters[version], parameters[ordinal] = key or ("", 0)
        for row in db.execute(_BY_KEY, parameters).all():
            if is_in_scope(row.connection_id, row.id) and passes_filter(scope, row):
                found[row.version_id, row.ordinal] = _passage(row)
    return found


def still_visible(db: Connection, scope: Scope, loaded: Mapping[ChunkKey, Passage]) -> set[ChunkKey]:
    """Those that `passages` would give again. A version never changes, so only their documents are read."""
    owners = {"ids": [*{passage.document_id for passage in loaded.values()}]}
    rows = db.execute(_BY_ID.where(scopes.within(scope, only_check=True)), owners).all()
    current = {row.current_version_id for row in rows if passes_filter(scope, row)}
    return {key for key in loaded if key[0] in current}


def outline(db: Connection, scope: Scope, name: str) -> list[tuple[ChunkKey, str, list[int]]]:
    """Each chunk of the documents of that name, in order, with its section and pages. Before any, the title is one."""
    query = _PASSAGES.with_only_columns(
        *chunks.c["version_id", "ordinal", "section", "pages"], documents.c.metadata, versions.c.title
    )
    named = query.where(scopes.within(scope), documents.c.name == name).order_by(chunks.c.version_id, chunks.c.ordinal)
    rows = (row for row in db.execute(named) if passes_filter(scope, row))
    return [((row.version_id, row.ordinal), row.section or row.title, [page[0] for page in row.pages]) for row in rows]


def names(db: Connection, scope: Scope, limit: int) -> dict[str, str]:
    """The first documents that can be searched and that match the filter, by id."""
    ready = select(*documents.c["id", "name", "metadata"]).where(documents.c.current_version_id.is_not(None))
    with db.execute(ready.where(scopes.within(scope)).order_by(documents.c.name)) as rows:
        return dict(islice(((row.id, row.name) for row in rows if passes_filter(scope, row)), limit))


def passes_filter(scope: Scope, document: Row[*tuple[Any, ...]]) -> bool:
    return not scope.HasField("filter") or matches(scope.filter, metadata.pack(document.metadata))


def _passage(row: Row[Any]) -> Passage:
    passage = Passage(
        document_id=row.id,
        document=row.name,
        connection=row.connection,
        title=row.title,
        section=row.section,
        start=row.start,
        end=row.start + len(row.text),
        text=row.text,
    )
    passage.ref.version_id, passage.ref.ordinal = row.version_id, row.ordinal
    for start, end in row.sentences:
        passage.sentences.add(start=start, end=end)
    if row.pages:
        passage.pages.extend(_pages(row.pages))
        if (page := page_at(passage.pages, row.start)) is not None:
            passage.page = page
    for key, value in metadata.pack(row.metadata).items():
        passage.metadata[key].CopyFrom(value)
    return passage


def _pages(stored: Sequence[Sequence[int]]) -> list[Page]:
    return [Page(number=number, start=start, end=end, unreadable=any(rest)) for number, start, end, *rest in stored]


def list_documents(db: Connection, scope: Scope, after: tuple[str, str], limit: int) -> list[Document]:
    """In order of connection and name, starting after that pair."""
    later = tuple_(connections.c.name, documents.c.name) > tuple_(*(literal(each, Text) for each in after))
    return [_document(row) for row in db.execute(_DOCUMENTS.where(scopes.within(scope), later).limit(limit))]


def find_document(db: Connection, scope: Scope, name: str, connection: str) -> Document:
    scope = scopes.narrow(db, scope, [connection] if connection else [], [name])
    found = list_documents(db, scope, ("", ""), len(scope.document_ids))
    found = [document for document in found if document.connection == canonical(connection)] or found
    if len(found) > 1:
        choices = ", ".join(document.connection for document in found)
        raise InvalidInputError(f"Several connections have {name!r}. Name one of them: {choices}.")
    return found[0]


def _document(row: Row[Any]) -> Document:
    return Document(
        id=row.id,
        name=row.name,
        connection=row.connection,
        state=public_state(row.state),
        error=row.detail if row.state == State.FAILED else "",
        detail="" if row.state == State.FAILED else row.detail,
        version_id=row.current_version_id,
        title=row.title,
        sha256=row.sha256,
        size=row.size,
        page_count=row.page_count,
        chunk_count=row.chunk_count,
        metadata=metadata.pack(row.metadata),
        origin=row.origin,
        given_name=row.given_name,
        updated_at=timestamp(row.updated_at),
        profile=_profile(row),
    )


def _profile(row: Row[Any]) -> Profile | None:
    if row.profile_state is None:
        return None
    return Profile(
        state=row.profile_state,
        title=row.profile_title,
        kind=row.kind,
        is_contract=row.is_contract,
        parties=filter(None, row.parties.split("; ")),
        date=row.date,
        gap=row.gap,
    )


def read_text(db: Connection, scope: Scope, document_id: str) -> RunDocument:
    query = select(*documents.c["current_version_id", "metadata"]).where(documents.c.id == document_id)
    row = db.execute(query.where(scopes.within(scope))).first()
    if row is None or row.current_version_id is None or not passes_filter(scope, row):
        raise NotFoundError("There is no such document.")
    return version_text(db, row.current_version_id)


def version_text(db: Connection, version_id: str) -> RunDocument:
    """For the system's own work on a version. A request reads through `read_text`."""
    query = select(documents.c.name, texts).join_from(texts, versions).join(documents)
    if (row := db.execute(query.where(texts.c.version_id == version_id)).first()) is None:
        raise NotFoundError("There is no such document.")
    outline = select(chunks.c.start, chunks.c.section).where(chunks.c.version_id == row.version_id)
    under = groupby(db.execute(outline.order_by(chunks.c.ordinal)), lambda chunk: chunk.section)
    sections = [Section(start=next(group).start, path=path) for path, group in under]
    return RunDocument(
        name=row.name, version_id=row.version_id, text=row.text, pages=_pages(row.pages), sections=sections
    )


def count(db: Connection, scope: Scope) -> tuple[int, int]:
    """The documents that can be searched, and their chunks."""
    totals = select(func.count(), func.sum(versions.c.chunk_count)).join_from(documents, versions, _current)
    found, chunk_count = db.execute(totals.where(scopes.within(scope))).one()
    return found, chunk_count or 0


def any_ready(db: Connection, scope: Scope) -> bool:
    ready = select(documents.c.id).where(scopes.within(scope), documents.c.current_version_id.is_not(None))
    return db.execute(ready.limit(1)).first() is not None
