"""Works out the register's rows from the scans, the amendments and what editors have entered."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import links, register_entries, scans, scopes
from citebus.contracts.corrections import correct
from citebus.contracts.linking import amends_known_contract, is_out_of_force
from citebus.contracts.register import COLUMNS, cell
from citebus.v1.flags_pb2 import Scan
from citebus.v1.links_pb2 import RELATION_ORDER_UNDER
from citebus.v1.node_pb2 import Scope
from citebus.v1.scan_pb2 import Contract

from .amended_terms import amend

AT_ONCE = 500


def undated_rows(db: Connection, scope: Scope, document_ids: Sequence[str]) -> dict[str, Contract]:
    """By id, and without the dates that depend on the day. Amendments count as far as the scope reaches."""
    rows: dict[str, Contract] = {}
    for start in range(0, len(document_ids), AT_ONCE):
        read = as_read(db, scope, document_ids[start : start + AT_ONCE])
        for document_id, corrections in register_entries.corrections(db, read).items():
            correct(read[document_id].terms, corrections)
        for document_id, notice in register_entries.notices(db, read).items():
            read[document_id].notice.CopyFrom(notice)
        rows |= read
    return rows


def as_read(db: Connection, scope: Scope, document_ids: Sequence[str]) -> dict[str, Contract]:
    """As the documents give them. At least one id must be given."""
    found = scans.one_for_each_document(db, scopes.of_documents(scope, document_ids))
    rows = {scan.document_id: _row(scan) for scan in found}
    amending = defaultdict(list)
    for link in links.of_documents(db, scope, rows):
        if amends_known_contract(link):
            amending[link.other.id].append(link)
        is_shown = is_out_of_force(link) or amends_known_contract(link) or link.relation == RELATION_ORDER_UNDER
        if link.document.id in rows and is_shown:
            rows[link.document.id].link.CopyFrom(link)
    for scan in found:
        if scan.document_id in amending and not scan.outdated:
            amend(db, scope, rows[scan.document_id].terms, amending[scan.document_id])
    return rows


def _row(scan: Scan) -> Contract:
    row = Contract(document=scan.document, connection=scan.connection, scan_id=scan.id, terms=scan.terms)
    if scan.outdated:
        for column in COLUMNS:
            cell(row, column).note = "The document has been replaced since it was scanned."
    elif not row.terms.renewal_term.quote:
        # A stored "none" that rests on no words means only that no clause was found.
        row.terms.renewal_term.value = ""
    return row
