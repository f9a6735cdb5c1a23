"""Editors' entries in the register, and its index. The first query fills the index in."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0013"
down_revision = "0012"

ROW_KEYS = "document", "parties", "effective_date", "expiry", "renewal_term", "notice_period", "governing_law"
DATE_KEYS = "next_renewal", "notice_deadline"


def _of_a_document(table: str) -> sa.ForeignKeyConstraint:
    return belongs_to(table, "document_id", "documents", "CASCADE")


def upgrade() -> None:
    create(
        "register_corrections",
        ["document_id", "column_name"],
        *required(document_id=sa.Text, column_name=sa.Text, body=sa.LargeBinary),
        *required(by_agreement=sa.Boolean, replaced=sa.Text),
        _of_a_document("register_corrections"),
    )
    create(
        "register_notices",
        ["document_id"],
        *required(document_id=sa.Text, body=sa.LargeBinary),
        _of_a_document("register_notices"),
    )
    create(
        "register_rows",
        ["document_id"],
        *required(document_id=sa.Text, state=sa.Text),
        *(sa.Column(name, sa.LargeBinary) for name in ("place", *ROW_KEYS)),
        _of_a_document("register_rows"),
    )
    create(
        "register_dates",
        ["document_id", "by_deadline", "last_day"],
        *required(document_id=sa.Text, by_deadline=sa.Boolean, last_day=sa.Text, first_day=sa.Text),
        *required(**dict.fromkeys(("place", *DATE_KEYS), sa.LargeBinary)),
        _of_a_document("register_dates"),
    )
    index("register_rows", "state")
    for table, keys in ("register_rows", ROW_KEYS), ("register_dates", DATE_KEYS):
        for name in keys:
            op.create_index(f"ix_{table}_{name}_place", table, [name, "place"])
    op.create_index("ix_register_dates_days", "register_dates", ["by_deadline", "last_day", "first_day"])
    op.execute("INSERT INTO register_rows (document_id, state) SELECT DISTINCT document_id, 'stale' FROM scans")
