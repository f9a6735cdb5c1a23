"""Literature reports, and the documents that each drew on."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create(
        "reports",
        ["id"],
        *required(id=sa.Text, principal_id=sa.Text, topic=sa.Text, created_at=sa.Double, source_count=sa.Integer),
        *(sa.Column(name, sa.LargeBinary) for name in ("info", "publication")),
        belongs_to("reports", "principal_id", "principals", "CASCADE"),
    )
    create(
        "report_sources",
        ["report_id", "document_id"],
        *required(report_id=sa.Text, document_id=sa.Text),
        belongs_to("report_sources", "report_id", "reports", "CASCADE"),
        belongs_to("report_sources", "document_id", "documents", "CASCADE"),
    )
    index("reports", "principal_id")
    index("report_sources", "document_id")
