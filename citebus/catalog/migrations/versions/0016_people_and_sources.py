"""People who sign in through an identity provider, their sessions, and the sources of connections."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, required

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("principals", sa.Column("identity", sa.Text))
    op.add_column("principals", sa.Column("asserted_at", sa.Double))
    op.create_index("ix_principals_identity", "principals", ["identity"], unique=True)
    op.add_column("keys", sa.Column("kind", sa.Integer, nullable=False, server_default="0"))
    op.add_column("keys", sa.Column("recheck_at", sa.Double))
    op.add_column("keys", sa.Column("renewal", sa.LargeBinary))
    create(
        "sources",
        ["connection_id"],
        *required(connection_id=sa.Text, location=sa.Text, minutes=sa.Integer, due_at=sa.Double),
        *required(run_id=sa.Text, last_sync=sa.LargeBinary),
        belongs_to("sources", "connection_id", "connections", "CASCADE"),
    )
    create(
        "source_files",
        ["connection_id", "name"],
        *required(connection_id=sa.Text, name=sa.Text, stamp=sa.Text, error=sa.Text),
        belongs_to("source_files", "connection_id", "connections", "CASCADE"),
    )
