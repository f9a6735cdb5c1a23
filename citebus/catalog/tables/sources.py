"""The sources that connections are synced from."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

sources = Table(
    "sources",
    schema,
    Column("connection_id", Text, ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True),
    # Also the origin of its documents.
    Column("location", Text, nullable=False),
    # Between two syncs. 0 for none but those that are asked for.
    Column("minutes", Integer, nullable=False),
    Column("due_at", Double, nullable=False),
    # The latest run, and the SyncOutcome of the latest one that ended.
    Column("run_id", Text, nullable=False),
    Column("last_sync", LargeBinary, nullable=False),
)

source_files = Table(
    "source_files",
    schema,
    Column("connection_id", Text, ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    # What the listing said of the file when it was last fetched. Empty if it is to be fetched again.
    Column("stamp", Text, nullable=False),
    # Why it was not stored.
    Column("error", Text, nullable=False),
)
