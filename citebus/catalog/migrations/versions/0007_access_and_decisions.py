"""Every decision on a flag is kept, and a flag outlasts the version that it quotes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, index, required
from citebus.v1.flags_pb2 import Flag

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # SQLite cannot change a table's keys, so both tables are made again.
    old_flags, old_decisions = _take_rows("flags"), _take_rows("decisions")
    _create_flag_tables()
    _restore_flags(old_flags)
    _insert("decisions", [row | {"number": 1} for row in old_decisions])
    _restore_flags_of_stray_decisions()


def _take_rows(table: str) -> list[dict[str, Any]]:
    rows = [dict(row) for row in op.get_bind().execute(sa.select("*").select_from(sa.table(table))).mappings()]
    op.drop_table(table)
    return rows


def _insert(table: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.bulk_insert(sa.table(table, *map(sa.column, rows[0])), rows)


def _create_flag_tables() -> None:
    create(
        "flags",
        ["id"],
        *required(id=sa.Text, scan_id=sa.Text, severity=sa.Integer, position=sa.Integer, body=sa.LargeBinary),
        *required(unconfirmed=sa.Boolean, former=sa.Boolean),
        belongs_to("flags", "scan_id", "scans", "CASCADE"),
    )
    create(
        "flag_quotes",
        ["flag_id"],
        *required(flag_id=sa.Text, version_id=sa.Text, quote=sa.LargeBinary),
        belongs_to("flag_quotes", "flag_id", "flags", "CASCADE"),
        belongs_to("flag_quotes", "version_id", "versions", "CASCADE"),
    )
    create(
        "decisions",
        ["flag_id", "number"],
        *required(flag_id=sa.Text),
        sa.Column("number", sa.Integer, autoincrement=False),
        *required(scan_id=sa.Text, status=sa.Integer, decided_by=sa.Text, decided_at=sa.Double, note=sa.Text),
        belongs_to("decisions", "scan_id", "scans", "CASCADE"),
    )
    index("flags", "scan_id")
    index("flag_quotes", "version_id")
    index("decisions", "scan_id")


def _restore_flags(old_rows: list[dict[str, Any]]) -> None:
    from_playbook = "rule_id", "rule", "severity", "clause_type", "guidance", "fallback"
    from_document = "reason", "clause_text", "start", "end", "page", "section", "confidence"
    flags, quotes = [], []
    for row in old_rows:
        whole = Flag.FromString(row["body"])
        kept = {column: row[column] for column in ("id", "scan_id", "severity", "position")}
        flags.append(kept | {"body": _part(whole, from_playbook), "unconfirmed": False, "former": False})
        quotes.append({"flag_id": row["id"], "version_id": row["version_id"], "quote": _part(whole, from_document)})
    _insert("flags", flags)
    _insert("flag_quotes", quotes)


def _part(flag: Flag, fields: tuple[str, ...]) -> bytes:
    return Flag(**{field.name: value for field, value in flag.ListFields() if field.name in fields}).SerializeToString()


def _restore_flags_of_stray_decisions() -> None:
    """A decision used to outlast its flag, unseen. Only the audit log still knows which rule it was about."""
    db = op.get_bind()
    audited = db.execute(sa.text("SELECT subject, detail FROM audit WHERE action = 'flag.decide'"))
    rule_ids = {flag_id: detail.rpartition(": ")[0] for flag_id, detail in audited}
    strays = sa.text(
        "SELECT flag_id, scan_id, scan_id IN (SELECT scan_id FROM scan_results) FROM decisions "
        "WHERE flag_id NOT IN (SELECT id FROM flags)"
    )
    flags = []
    for flag_id, scan_id, was_scanned_again in db.execute(strays):
        body = Flag(rule_id=rule_ids.get(flag_id, "")).SerializeToString()
        state = {"unconfirmed": False, "former": bool(was_scanned_again)}
        flags.append({"id": flag_id, "scan_id": scan_id, "severity": 0, "position": 0, "body": body, **state})
    _insert("flags", flags)
