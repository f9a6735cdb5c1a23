"""Documents, their versions and chunks, jobs, index generations and node types."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "connections",
        ["id"],
        *required(id=sa.Text, name=sa.Text),
        sa.UniqueConstraint("name", name="uq_connections_name"),
    )
    create(
        "documents",
        ["id"],
        *required(id=sa.Text, connection_id=sa.Text, name=sa.Text, metadata=sa.JSON, origin=sa.Text),
        sa.Column("current_version_id", sa.Text),
        *required(metadata_revision=sa.Integer, latest_version_id=sa.Text, updated_at=sa.Double),
        belongs_to("documents", "connection_id", "connections"),
        sa.UniqueConstraint("connection_id", "name", name="uq_documents_connection_id_name"),
    )
    create(
        "versions",
        ["id"],
        *required(id=sa.Text, document_id=sa.Text, job_id=sa.Text, sha256=sa.Text, size=sa.BigInteger),
        *required(title=sa.Text, page_count=sa.Integer, chunk_count=sa.Integer),
        belongs_to("versions", "document_id", "documents"),
    )
    create(
        "texts",
        ["version_id"],
        *required(version_id=sa.Text, pages=sa.JSON, text=sa.Text),
        belongs_to("texts", "version_id", "versions", "CASCADE"),
    )
    create(
        "chunks",
        ["version_id", "ordinal"],
        *required(version_id=sa.Text, ordinal=sa.Integer, start=sa.Integer, section=sa.Text),
        *required(sentences=sa.JSON, pages=sa.JSON, text=sa.Text),
        belongs_to("chunks", "version_id", "versions", "CASCADE"),
    )
    create(
        "jobs",
        ["id"],
        *required(id=sa.Text, kind=sa.Text, subject=sa.Text),
        sa.Column("connection_id", sa.Text),
        *required(bulk=sa.Boolean, state=sa.Text, attempts=sa.Integer, held_until=sa.Double),
        *required(detail=sa.Text, warnings=sa.JSON, created_at=sa.Double),
    )
    create("generations", ["id"], sa.Column("id", sa.Integer, autoincrement=False), *required(state=sa.Text))
    create("node_types", ["name"], *required(name=sa.Text, declaration=sa.LargeBinary))
    index("documents", "name")
    index("versions", "document_id", "sha256")
    index("jobs", "state")
