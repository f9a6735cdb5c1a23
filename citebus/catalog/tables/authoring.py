"""Node types, revisions and drafts."""

from sqlalchemy import Column, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

node_types = Table(
    "node_types", schema, Column("name", Text, primary_key=True), Column("declaration", LargeBinary, nullable=False)
)

revisions = Table(
    "revisions",
    schema,
    Column("number", Integer, primary_key=True, autoincrement=False),
    # A RevisionInfo, and the Revision that it is part of.
    Column("info", LargeBinary, nullable=False),
    Column("revision", LargeBinary, nullable=False),
)

# Only the changes that wait for Apply.
drafts = Table(
    "drafts",
    schema,
    # KIND/NAME
    Column("key", Text, primary_key=True),
    # None for a deletion.
    Column("definition", LargeBinary),
    Column("saved_by", Text, nullable=False),
)

# What there is at most one of, such as the live layout.
singletons = Table(
    "singletons",
    schema,
    Column("name", Text, primary_key=True),
    Column("tag", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),
)
