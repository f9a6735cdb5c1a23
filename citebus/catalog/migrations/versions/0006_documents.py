"""What identifies a document apart from its name, and which reader made each version's text."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import index
from citebus.formats.names import format_of, record_of

revision = "0006"
down_revision = "0005"

FIRST_READER = 1


def upgrade() -> None:
    op.add_column("documents", sa.Column("given_name", sa.Text, nullable=False, server_default=""))
    op.add_column("documents", sa.Column("record_file", sa.Text))
    op.add_column("versions", sa.Column("format", sa.Text, nullable=False, server_default=""))
    op.add_column("versions", sa.Column("reader_version", sa.Integer, nullable=False, server_default="0"))
    db = op.get_bind()
    rows = [
        {"id": row.id, "file": record_of(row.name) or None, "format": format_of(row.name), "reader": FIRST_READER}
        for row in db.execute(sa.text("SELECT id, name FROM documents"))
    ]
    if rows:
        db.execute(sa.text("UPDATE documents SET given_name = name, record_file = :file WHERE id = :id"), rows)
        read = "UPDATE versions SET format = :format, reader_version = :reader WHERE document_id = :id"
        db.execute(sa.text(f"{read} AND chunk_count > 0"), rows)
    index("documents", "given_name", "record_file")
