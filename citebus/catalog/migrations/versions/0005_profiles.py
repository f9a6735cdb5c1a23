"""Profiles. Each stored version gets an empty one, which the gateway fills in the background."""

import sqlalchemy as sa
from alembic import op

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0005"
down_revision = "0004"

MISSING = 1


def upgrade() -> None:
    create(
        "profiles",
        ["version_id"],
        *required(version_id=sa.Text, state=sa.Integer, title=sa.Text, kind=sa.Text, is_contract=sa.Boolean),
        *required(parties=sa.Text, date=sa.Text, gap=sa.Text, names=sa.LargeBinary, terms=sa.LargeBinary),
        belongs_to("profiles", "version_id", "versions", "CASCADE"),
    )
    create(
        "profile_words",
        ["key", "version_id"],
        *required(key=sa.Text, version_id=sa.Text, of_party=sa.Boolean),
        belongs_to("profile_words", "version_id", "versions", "CASCADE"),
    )
    create(
        "profile_clauses",
        ["version_id", "type", "position"],
        *required(version_id=sa.Text, type=sa.Text),
        sa.Column("position", sa.Integer, autoincrement=False),
        *required(body=sa.LargeBinary),
        belongs_to("profile_clauses", "version_id", "versions", "CASCADE"),
    )
    index("profiles", "state", "title", "kind", "is_contract", "parties", "date")
    index("profile_words", "version_id")
    index("profile_clauses", "type")
    empty_profiles = sa.text(
        "INSERT INTO profiles (version_id, state, title, kind, is_contract, parties, date, gap, names, terms) "
        "SELECT version_id, :state, '', '', false, '', '', '', :nothing, :nothing FROM texts"
    )
    op.execute(empty_profiles.bindparams(state=MISSING, nothing=b""))
