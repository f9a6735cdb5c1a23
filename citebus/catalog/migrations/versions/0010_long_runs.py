"""Long runs, which are stored when they start."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    create(
        "long_runs",
        ["run_id"],
        *required(run_id=sa.Text, kind=sa.Text, key_id=sa.Text, request=sa.LargeBinary, state=sa.Integer),
        *required(attempt=sa.Integer, crashes=sa.Integer, held_until=sa.Double, progress=sa.LargeBinary),
        *required(error=sa.Text, error_code=sa.Integer),
        sa.Column("ended_at", sa.Double),
        belongs_to("long_runs", "run_id", "runs", "CASCADE"),
    )
    create(
        "run_documents",
        ["run_id", "position"],
        *required(run_id=sa.Text),
        sa.Column("position", sa.Integer, autoincrement=False),
        sa.Column("document_id", sa.Text),
        *required(scan_id=sa.Text, error=sa.Text),
        belongs_to("run_documents", "run_id", "runs", "CASCADE"),
        belongs_to("run_documents", "document_id", "documents", "CASCADE"),
    )
    index("long_runs", "state")
    index("run_documents", "document_id")
