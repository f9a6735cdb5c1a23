"""Principals, keys and the audit log; revisions and drafts; conversations and runs."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0002"
down_revision = "0001"

INTERNAL = "2"


def upgrade() -> None:
    op.add_column("connections", sa.Column("compartment", sa.Text))
    op.add_column("connections", sa.Column("sensitivity", sa.Integer, nullable=False, server_default=INTERNAL))
    op.execute("UPDATE connections SET compartment = name")
    create(
        "principals",
        ["id"],
        *required(id=sa.Text, name=sa.Text, role=sa.Integer, grants=sa.JSON),
        sa.UniqueConstraint("name", name="uq_principals_name"),
    )
    create(
        "keys",
        ["id"],
        *required(id=sa.Text, principal_id=sa.Text, sha256=sa.Text, label=sa.Text, created_at=sa.Double),
        *(sa.Column(name, sa.Double) for name in ("expires_at", "revoked_at", "requests_per_second")),
        belongs_to("keys", "principal_id", "principals", "CASCADE"),
        sa.UniqueConstraint("sha256", name="uq_keys_sha256"),
    )
    create(
        "audit",
        ["number"],
        *required(number=sa.Integer, at=sa.Double, principal=sa.Text, key_id=sa.Text),
        *required(action=sa.Text, subject=sa.Text, detail=sa.Text),
    )
    create(
        "revisions",
        ["number"],
        sa.Column("number", sa.Integer, autoincrement=False),
        *required(info=sa.LargeBinary, revision=sa.LargeBinary),
    )
    create("drafts", ["key"], *required(key=sa.Text, saved_by=sa.Text), sa.Column("definition", sa.LargeBinary))
    create("singletons", ["name"], *required(name=sa.Text, tag=sa.Text, value=sa.LargeBinary))
    create(
        "conversations",
        ["id"],
        *required(id=sa.Text, principal_id=sa.Text, title=sa.Text, created_at=sa.Double),
        belongs_to("conversations", "principal_id", "principals"),
    )
    create(
        "runs",
        ["id"],
        *required(id=sa.Text, principal_id=sa.Text, is_turn=sa.Boolean, created_at=sa.Double),
        sa.Column("conversation_id", sa.Text),
        *required(asked=sa.LargeBinary),
        *(sa.Column(name, sa.LargeBinary) for name in ("outcome", "details")),
        belongs_to("runs", "principal_id", "principals", "CASCADE"),
        belongs_to("runs", "conversation_id", "conversations", "CASCADE"),
    )
    create(
        "run_sources",
        ["run_id", "document_id"],
        *required(run_id=sa.Text, document_id=sa.Text),
        belongs_to("run_sources", "run_id", "runs", "CASCADE"),
        belongs_to("run_sources", "document_id", "documents", "CASCADE"),
    )
    index("conversations", "principal_id")
    index("runs", "principal_id", "conversation_id", "created_at")
    index("run_sources", "document_id")
