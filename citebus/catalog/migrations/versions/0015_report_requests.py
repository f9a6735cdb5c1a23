"""What a report was built from, so that it can be built again."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("reports", sa.Column("request", sa.LargeBinary))
