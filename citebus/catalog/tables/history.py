"""Conversations, runs and reports."""

import sqlalchemy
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
    # The answer cites or names the document, or was written by something that read it.
    # When this is false, only the run's details hold passages of it.
    Column("in_answer", Boolean, nullable=False, server_default=sqlalchemy.true()),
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
    # A ReportInfo, a Publication and a StoredResearchRequest. They are erased with any of those documents.
    Column("info", LargeBinary),
    Column("publication", LargeBinary),
    Column("request", LargeBinary),
)

report_sources = Table(
    "report_sources",
    schema,
    Column("report_id", Text, ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# What a long run needs beside its row in `runs`, so that any gateway replica can take it over.
long_runs = Table(
    "long_runs",
    schema,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    # Which kind of long run it is, and so what its request means.
    Column("kind", Text, nullable=False),
    # It is checked again whenever the run is taken over.
    Column("key_id", Text, nullable=False),
    # Emptied when the run ends.
    Column("request", LargeBinary, nullable=False),
    # A RunState.
    Column("state", Integer, nullable=False, index=True),
    # Only the replica that holds the latest attempt may change the run.
    Column("attempt", Integer, nullable=False),
    # How often a replica has died with the run in hand.
    Column("crashes", Integer, nullable=False),
    # No other replica may take the run over before this time. It is 0 for a run that was handed back.
    Column("held_until", Double, nullable=False),
    # A RunProgress.
    Column("progress", LargeBinary, nullable=False),
    Column("error", Text, nullable=False),
    Column("error_code", Integer, nullable=False),
    Column("ended_at", Double),
)

# The documents of a scan of many. A row is deleted with its document.
run_documents = Table(
    "run_documents",
    schema,
    Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    # None for a name that no document had.
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), index=True),
    # Both are empty until the document is finished.
    Column("scan_id", Text, nullable=False),
    Column("error", Text, nullable=False),
)
