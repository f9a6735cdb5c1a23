"""Answers a query of the register. The index chooses the rows, and only those are worked out."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import Catalog, links, register_index, register_search, scans, scopes
from citebus.catalog.keys import Caller
from citebus.contracts.register import Selection, dated
from citebus.contracts.register_order import Key, ordered
from citebus.v1.node_pb2 import Scope
from citebus.v1.scan_pb2 import Contract, RegisterQuery, ScanSelection

from ..evidence.scope import scope_for
from .register_rows import AT_ONCE, undated_rows


def selected(db: Connection, caller: Caller, selection: ScanSelection) -> Scope:
    connections, documents = ([name] if name else [] for name in (selection.connection, selection.document))
    return scopes.narrow(db, scope_for(db, caller, selection.conversation_id), connections, documents)


def all_undated(db: Connection, caller: Caller, selection: ScanSelection) -> list[Contract]:
    ids = scans.scanned_documents(db, selected(db, caller, selection), selection.playbook)
    # An amendment counts even if it lies outside the selection.
    return list(undated_rows(db, scope_for(db, caller, selection.conversation_id), ids).values())


async def rows_after(
    catalog: Catalog, caller: Caller, query: RegisterQuery, after: Key | None, limit: int
) -> list[Contract]:
    selection = Selection.of(query)
    await _update_index(catalog, selection)

    def read(db: Connection) -> list[Contract]:
        scope, playbook = selected(db, caller, query.selection), query.selection.playbook
        chosen = register_search.first_rows(db, scope, playbook, selection, after, limit)
        # The index lacks these, so any of them may belong on the page.
        if others := {*register_index.unindexed(db), *_undated(db, selection)}:
            chosen += [each for each in scans.scanned_documents(db, scope, playbook, others) if each not in chosen]
        rows = undated_rows(db, scope_for(db, caller, query.selection.conversation_id), chosen)
        return ordered((dated(row, selection) for row in rows.values()), selection, after)[:limit]

    return await catalog.read(read)


def _undated(db: Connection, selection: Selection) -> list[str]:
    return register_index.undated(db, selection) if register_search.needs_dates(selection) else []


async def _update_index(catalog: Catalog, selection: Selection) -> None:
    """In short writes, so that others get their turn. A page is right even where this falls behind."""
    for _ in range(0, await catalog.read(register_index.count_stale), AT_ONCE):
        await catalog.write(_index_some)
    undated = await catalog.read(_undated, selection)
    for start in range(0, len(undated), AT_ONCE):
        await catalog.write(_date_some, undated[start : start + AT_ONCE], selection)


def _index_some(db: Connection) -> None:
    if stale := register_index.stale(db, AT_ONCE):
        live = links.not_the_same_for_all(db, stale)
        register_index.store_keys(db, _as_all_see_them(db, [each for each in stale if each not in live]), live)


def _date_some(db: Connection, document_ids: Sequence[str], selection: Selection) -> None:
    rows = _as_all_see_them(db, register_index.indexed_among(db, document_ids))
    register_index.store_dates(db, {each: dated(row, selection) for each, row in rows.items()}, selection)


def _as_all_see_them(db: Connection, document_ids: Sequence[str]) -> dict[str, Contract]:
    """Whoever reads a row reads its whole connection."""
    by_connection = defaultdict(list)
    for document_id, connection_id in register_index.connection_ids(db, document_ids).items():
        by_connection[connection_id].append(document_id)
    rows: dict[str, Contract] = {}
    for connection_id, ids in by_connection.items():
        rows |= undated_rows(db, Scope(connection_ids=[connection_id]), ids)
    return rows
