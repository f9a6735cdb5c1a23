"""The side that a document is scanned for, and the second opinion on each version."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, required

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    create(
        "sides",
        ["document_id"],
        *required(document_id=sa.Text, party=sa.Text),
        belongs_to("sides", "document_id", "documents", "CASCADE"),
    )
    create(
        "opinions",
        ["version_id"],
        *required(version_id=sa.Text, body=sa.LargeBinary),
        belongs_to("opinions", "version_id", "versions", "CASCADE"),
    )
