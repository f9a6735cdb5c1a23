"""Grids, their cells, and what people have confirmed or corrected in them."""

import sqlalchemy as sa

from citebus.catalog.migrations.steps import belongs_to, create, index, required

revision = "0012"
down_revision = "0011"


def _of_a_row(table: str) -> list[sa.ForeignKeyConstraint]:
    return [belongs_to(table, "grid_id", "grids", "CASCADE"), belongs_to(table, "document_id", "documents", "CASCADE")]


def upgrade() -> None:
    create(
        "grids",
        ["id"],
        *required(id=sa.Text, principal_id=sa.Text, created_at=sa.Double, questions=sa.JSON, row_count=sa.Integer),
        belongs_to("grids", "principal_id", "principals", "CASCADE"),
    )
    create(
        "grid_rows",
        ["grid_id", "position"],
        *required(grid_id=sa.Text, position=sa.Integer, document_id=sa.Text, done=sa.Boolean),
        *_of_a_row("grid_rows"),
    )
    create(
        "grid_cell_parts",
        ["grid_id", "document_id", "question", "part"],
        *required(grid_id=sa.Text, document_id=sa.Text, question=sa.Integer, part=sa.Integer),
        *required(version_id=sa.Text, body=sa.LargeBinary),
        *_of_a_row("grid_cell_parts"),
        belongs_to("grid_cell_parts", "version_id", "versions", "CASCADE"),
    )
    create(
        "grid_reviews",
        ["grid_id", "document_id", "question"],
        *required(grid_id=sa.Text, document_id=sa.Text, question=sa.Integer, basis=sa.Text, body=sa.LargeBinary),
        *_of_a_row("grid_reviews"),
    )
    index("grids", "principal_id")
    index("grid_rows", "document_id")
    index("grid_cell_parts", "document_id", "version_id")
    index("grid_reviews", "document_id")
