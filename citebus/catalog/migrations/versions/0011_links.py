"""What profiles say about the links between documents, and editors' corrections of those links."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    create(
        "kinships",
        ["version_id"],
        *required(version_id=sa.Text, family=sa.Text, role=sa.Integer, body=sa.LargeBinary),
        belongs_to("kinships", "version_id", "versions", "CASCADE"),
    )
    create(
        "link_corrections",
        ["document_id"],
        *required(document_id=sa.Text, relation=sa.Integer, corrected_by=sa.Text, corrected_at=sa.Double),
        sa.Column("other_id", sa.Text),
        belongs_to("link_corrections", "document_id", "documents", "CASCADE"),
        belongs_to("link_corrections", "other_id", "documents", "SET NULL"),
    )
    index("kinships", "family", "role")
    index("link_corrections", "other_id")
