"""Documents, their versions and chunks, jobs, index generations and node types."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _belongs_to(table: str, column: str, owner: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=f"fk_{table}_{column}", ondelete=ondelete)


def _create(table: str, key: list[str], *parts: Any) -> None:
    op.create_table(table, *parts, sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"))


def upgrade() -> None:
    _create(
        "connections",
        ["id"],
        *_required(id=sa.Text, name=sa.Text),
        sa.UniqueConstraint("name", name="uq_connections_name"),
    )
    _create(
        "documents",
        ["id"],
        *_required(id=sa.Text, connection_id=sa.Text, name=sa.Text, metadata=sa.JSON, origin=sa.Text),
        sa.Column("current_version_id", sa.Text),
        *_required(metadata_revision=sa.Integer, latest_version_id=sa.Text, updated_at=sa.Double),
        _belongs_to("documents", "connection_id", "connections"),
        sa.UniqueConstraint("connection_id", "name", name="uq_documents_connection_id_name"),
    )
    _create(
        "versions",
        ["id"],
        *_required(id=sa.Text, document_id=sa.Text, job_id=sa.Text, sha256=sa.Text, size=sa.BigInteger),
        *_required(title=sa.Text, page_count=sa.Integer, chunk_count=sa.Integer),
        _belongs_to("versions", "document_id", "documents"),
    )
    _create(
        "texts",
        ["version_id"],
        *_required(version_id=sa.Text, pages=sa.JSON, text=sa.Text),
        _belongs_to("texts", "version_id", "versions", "CASCADE"),
    )
    _create(
        "chunks",
        ["version_id", "ordinal"],
        *_required(version_id=sa.Text, ordinal=sa.Integer, start=sa.Integer, section=sa.Text),
        *_required(sentences=sa.JSON, pages=sa.JSON, text=sa.Text),
        _belongs_to("chunks", "version_id", "versions", "CASCADE"),
    )
    _create(
        "jobs",
        ["id"],
        *_required(id=sa.Text, kind=sa.Text, subject=sa.Text),
        sa.Column("connection_id", sa.Text),
        *_required(bulk=sa.Boolean, state=sa.Text, attempts=sa.Integer, held_until=sa.Double),
        *_required(detail=sa.Text, warnings=sa.JSON, created_at=sa.Double),
    )
    _create("generations", ["id"], sa.Column("id", sa.Integer, autoincrement=False), *_required(state=sa.Text))
    _create("node_types", ["name"], *_required(name=sa.Text, declaration=sa.LargeBinary))
    for table, column in (
        ("documents", "name"),
        ("versions", "document_id"),
        ("versions", "sha256"),
        ("jobs", "state"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])
