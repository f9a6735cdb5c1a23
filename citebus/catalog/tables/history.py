"""Conversations, runs and reports."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

conversations = Table(
    "conversations",
    schema,
    Column("id", Text, primary_key=True),
    Column("principal_id", Text, ForeignKey("principals.id"), nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

runs = Table(
    "runs",
    schema,
    Column("id", Text, primary_key=True),
    Column("principal_id", Text, ForeignKey("principals.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("conversation_id", Text, ForeignKey("conversations.id", ondelete="CASCADE"), index=True),
    # A question of that conversation, which stays for as long as the conversation does.
    Column("is_turn", Boolean, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
    # Three parts of a StoredRun. Only the first is sure to hold nothing of a document.
    Column("asked", LargeBinary, nullable=False),
    Column("outcome", LargeBinary),
    Column("details", LargeBinary),
)

# The documents that a run drew on.
run_sources = Table(
    "run_sources",
    schema,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
)

reports = Table(
    "reports",
    schema,
    # That of the run which made it. A report outlives the record of its run.
    Column("id", Text, primary_key=True),
    Column("principal_id", Text, ForeignKey("principals.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("topic", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # How many documents it drew on. With fewer in report_sources, one has been deleted.
    Column("source_count", Integer, nullable=False),
    # A ReportInfo and a Publication. Both are erased with any of those documents.
    Column("info", LargeBinary),
    Column("publication", LargeBinary),
)

report_sources = Table(
    "report_sources",
    schema,
    Column("report_id", Text, ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
)
