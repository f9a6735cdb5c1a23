"""Grids, their cells, and what people have confirmed or corrected in them."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

grids = Table(
    "grids",
    schema,
    # That of the run which fills it. A grid outlives the record of its run.
    Column("id", Text, primary_key=True),
    Column("principal_id", Text, ForeignKey("principals.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("questions", JSON, nullable=False),
    # How many rows it began with.
    Column("row_count", Integer, nullable=False),
)

grid_rows = Table(
    "grid_rows",
    schema,
    Column("grid_id", Text, ForeignKey("grids.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("done", Boolean, nullable=False),
)

# A cell has a part for each text that it rests on, so that each part is erased with that text.
grid_cell_parts = Table(
    "grid_cell_parts",
    schema,
    Column("grid_id", Text, ForeignKey("grids.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
    # The place of the question, from 0.
    Column("question", Integer, primary_key=True, autoincrement=False),
    # Part 0 is from the row's own document. The others are from its amendments, the earliest first.
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), nullable=False, index=True),
    # A Cell.
    Column("body", LargeBinary, nullable=False),
)

grid_reviews = Table(
    "grid_reviews",
    schema,
    Column("grid_id", Text, ForeignKey("grids.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("question", Integer, primary_key=True, autoincrement=False),
    # The versions that the cell rested on when it was reviewed, with spaces between their ids.
    Column("basis", Text, nullable=False),
    # A Cell with its review, and the state and value of a correction.
    Column("body", LargeBinary, nullable=False),
)
