"""The catalog's tables. A change here needs a migration, and a test checks that the two agree."""

import secrets
import time

import sqlalchemy
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    TypeDecorator,
    UniqueConstraint,
)

schema = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Text(TypeDecorator[str]):
    """PostgreSQL's text can't hold a NUL. Its stand-in has the same length, so offsets hold."""

    impl = sqlalchemy.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value.replace("\0", "\ufffd") if value and dialect.name == "postgresql" else value


LARGEST_INTEGER = 2**31 - 1


def new_id() -> str:
    """Random, so that what is left in an old index can never name something new."""
    return secrets.token_hex(10)


def new_ordered_id() -> str:
    """Sorts after those made before it."""
    return f"{time.time_ns() // 1000:013x}{new_id()}"


connections = Table(
    "connections",
    schema,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # None for the attachments of a conversation.
    Column("compartment", Text),
    Column("sensitivity", Integer, nullable=False, server_default="2"),
    # Its documents are not indexed.
    Column("review", Boolean, nullable=False, server_default=sqlalchemy.false()),
)

documents = Table(
    "documents",
    schema,
    Column("id", Text, primary_key=True),
    Column("connection_id", Text, ForeignKey("connections.id"), nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("metadata", JSON, nullable=False),
    Column("metadata_revision", Integer, nullable=False),
    Column("origin", Text, nullable=False),
    # What searches use, and the newest upload, which takes its place when it is ready.
    Column("current_version_id", Text),
    Column("latest_version_id", Text, nullable=False),
    Column("updated_at", Double, nullable=False),
    UniqueConstraint("connection_id", "name"),
)

versions = Table(
    "versions",
    schema,
    Column("id", Text, primary_key=True),
    Column("document_id", Text, ForeignKey("documents.id"), nullable=False, index=True),
    Column("job_id", Text, nullable=False),
    Column("sha256", Text, nullable=False, index=True),
    Column("size", BigInteger, nullable=False),
    Column("title", Text, nullable=False, default=""),
    Column("page_count", Integer, nullable=False, default=0),
    Column("chunk_count", Integer, nullable=False, default=0),
)

texts = Table(
    "texts",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    # [[number, start, end], ...]
    Column("pages", JSON, nullable=False),
    Column("text", Text, nullable=False),
)

chunks = Table(
    "chunks",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    Column("ordinal", Integer, primary_key=True),
    Column("start", Integer, nullable=False),
    Column("section", Text, nullable=False),
    # [[start, end], ...]
    Column("sentences", JSON, nullable=False),
    Column("pages", JSON, nullable=False),
    Column("text", Text, nullable=False),
)

# A row for each version whose text is stored. It is erased with the version.
profiles = Table(
    "profiles",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    # A ProfileState.
    Column("state", Integer, nullable=False, index=True),
    Column("title", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False, index=True),
    Column("is_contract", Boolean, nullable=False, index=True),
    Column("parties", Text, nullable=False, index=True),
    Column("date", Text, nullable=False, index=True),
    Column("gap", Text, nullable=False),
    # Two parts of a Profile.
    Column("names", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
)

# Finds the profiles that have a word in their names.
profile_words = Table(
    "profile_words",
    schema,
    # The word's first letters.
    Column("key", Text, primary_key=True),
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("of_party", Boolean, nullable=False),
)

profile_clauses = Table(
    "profile_clauses",
    schema,
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), primary_key=True),
    Column("type", Text, primary_key=True, index=True),
    # Of the clauses of one type, the likeliest to be the contract's own comes first.
    Column("position", Integer, primary_key=True, autoincrement=False),
    # A ProfileClause.
    Column("body", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    schema,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    # The version to ingest or sweep, the document to relabel, or the generation to build.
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

node_types = Table(
    "node_types", schema, Column("name", Text, primary_key=True), Column("declaration", LargeBinary, nullable=False)
)

principals = Table(
    "principals",
    schema,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("role", Integer, nullable=False),
    # [[[compartment, ...], ceiling], ...]
    Column("grants", JSON, nullable=False),
)

keys = Table(
    "keys",
    schema,
    Column("id", Text, primary_key=True),
    Column("principal_id", Text, ForeignKey("principals.id", ondelete="CASCADE"), nullable=False),
    Column("sha256", Text, nullable=False, unique=True),
    Column("label", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("revoked_at", Double),
    Column("requests_per_second", Double),
)

audit = Table(
    "audit",
    schema,
    Column("number", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("principal", "key_id", "action", "subject", "detail")),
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

playbooks = Table(
    "playbooks",
    schema,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    # A PlaybookVersion.
    Column("body", LargeBinary, nullable=False),
)

# A scan and the decisions on its flags last as long as the document. What quotes it lasts as long as the version.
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
    Column("version_id", Text, ForeignKey("versions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("severity", Integer, nullable=False),
    Column("position", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

decisions = Table(
    "decisions",
    schema,
    Column("flag_id", Text, primary_key=True),
    Column("scan_id", Text, ForeignKey("scans.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("status", Integer, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("decided_at", Double, nullable=False),
    Column("note", Text, nullable=False),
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
