"""A connection knows whether an admin has labelled it, and whose upload made it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("connections", sa.Column("unlabelled", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("connections", sa.Column("maker_id", sa.Text))
    op.execute(
        """
        UPDATE connections SET unlabelled = TRUE
        WHERE name = 'for-review' AND compartment = 'for-review' AND sensitivity = 2
        AND NOT EXISTS (SELECT 1 FROM audit WHERE action = 'connection.change' AND subject = 'for-review')
        """
    )
