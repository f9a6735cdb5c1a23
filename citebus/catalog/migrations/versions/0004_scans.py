"""Review connections; playbooks; scans, their flags, and the decisions on those."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("connections", sa.Column("review", sa.Boolean, nullable=False, server_default=sa.false()))
    create(
        "playbooks",
        ["name", "version"],
        *required(name=sa.Text),
        sa.Column("version", sa.Integer, autoincrement=False),
        *required(body=sa.LargeBinary),
    )
    create(
        "scans",
        ["id"],
        *required(id=sa.Text, document_id=sa.Text, playbook=sa.Text, playbook_version=sa.Integer, scanned_at=sa.Double),
        belongs_to("scans", "document_id", "documents", "CASCADE"),
    )
    create(
        "scan_results",
        ["scan_id"],
        *required(scan_id=sa.Text, version_id=sa.Text, summary=sa.LargeBinary, clauses=sa.LargeBinary),
        belongs_to("scan_results", "scan_id", "scans", "CASCADE"),
        belongs_to("scan_results", "version_id", "versions", "CASCADE"),
    )
    create(
        "flags",
        ["id"],
        *required(id=sa.Text, scan_id=sa.Text, version_id=sa.Text),
        *required(severity=sa.Integer, position=sa.Integer, body=sa.LargeBinary),
        belongs_to("flags", "scan_id", "scans", "CASCADE"),
        belongs_to("flags", "version_id", "versions", "CASCADE"),
    )
    create(
        "decisions",
        ["flag_id"],
        *required(flag_id=sa.Text, scan_id=sa.Text, status=sa.Integer),
        *required(decided_by=sa.Text, decided_at=sa.Double, note=sa.Text),
        belongs_to("decisions", "scan_id", "scans", "CASCADE"),
    )
    index("scans", "document_id")
    index("scan_results", "version_id")
    index("flags", "scan_id", "version_id")
    index("decisions", "scan_id")
