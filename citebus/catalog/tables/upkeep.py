"""Jobs, and the generations of the indexes."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table

from citebus.catalog.tables.base import Text, schema

jobs = Table(
    "jobs",
    schema,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    # The version to ingest, move or sweep, the document to relabel, or the generation to build.
    Column("subject", Text, nullable=False),
    Column("connection_id", Text),
    Column("bulk", Boolean, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("attempts", Integer, nullable=False, default=0),
    # No worker may take the job before this time: another holds it, or it waits to be tried again.
    Column("held_until", Double, nullable=False, default=0),
    Column("detail", Text, nullable=False, default=""),
    Column("warnings", JSON, nullable=False, default=[]),
    Column("created_at", Double, nullable=False),
)

generations = Table(
    "generations",
    schema,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),
)
