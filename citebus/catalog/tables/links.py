"""What links one document to another."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

# A part of the profile, for the versions that may belong with others.
kinships = Table(
    "kinships",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    Column("family", Text, nullable=False, index=True),
    # A Relation.
    Column("role", Integer, nullable=False, index=True),
    # A Kinship.
    Column("body", LargeBinary, nullable=False),
)

link_corrections = Table(
    "link_corrections",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    # A Relation.
    Column("relation", Integer, nullable=False),
    Column("corrected_by", Text, nullable=False),
    Column("corrected_at", Double, nullable=False),
    Column("other_id", Text, ForeignKey("documents.id", ondelete="SET NULL"), index=True),
)
