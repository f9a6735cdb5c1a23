"""Playbooks, scans, flags and decisions."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

playbooks = Table(
    "playbooks",
    schema,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    # A PlaybookVersion.
    Column("body", LargeBinary, nullable=False),
)

# A scan, its flags and their decisions last as long as the document. What quotes it lasts as long as the version.
scans = Table(
    "scans",
    schema,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("playbook", Text, nullable=False),
    Column("playbook_version", Integer, nullable=False),
    Column("scanned_at", Double, nullable=False),
)

scan_results = Table(
    "scan_results",
    schema,
    Column("scan_id", Text, ForeignKey("scans.id", ondelete="CASCADE"), primary_key=True),
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), nullable=False, index=True),
    # Two parts of a Scan: its rules, terms and warnings; and its clauses.
    Column("summary", LargeBinary, nullable=False),
    Column("clauses", LargeBinary, nullable=False),
)

flags = Table(
    "flags",
    schema,
    Column("id", Text, primary_key=True),
    Column("scan_id", Text, ForeignKey("scans.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("severity", Integer, nullable=False),
    Column("position", Integer, nullable=False),
    # The part of a Flag that comes from the playbook.
    Column("body", LargeBinary, nullable=False),
    # The newest scan could not check its rule.
    Column("unconfirmed", Boolean, nullable=False),
    # A later scan no longer raised it, and it is kept for its decisions.
    Column("former", Boolean, nullable=False),
)

flag_quotes = Table(
    "flag_quotes",
    schema,
    Column("flag_id", Text, ForeignKey("flags.id", ondelete="CASCADE"), primary_key=True),
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), nullable=False, index=True),
    # The part of a Flag that comes from the document.
    Column("quote", LargeBinary, nullable=False),
)

decisions = Table(
    "decisions",
    schema,
    Column("flag_id", Text, primary_key=True),
    # A flag's decisions are counted from 1.
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("scan_id", Text, ForeignKey("scans.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("status", Integer, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("decided_at", Double, nullable=False),
    Column("note", Text, nullable=False),
)

# The side that a scan of the document was told to take.
sides = Table(
    "sides",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("party", Text, nullable=False),
)

opinions = Table(
    "opinions",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    # A Scan with nothing but its opinions.
    Column("body", LargeBinary, nullable=False),
)
