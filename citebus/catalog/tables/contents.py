"""Documents, their versions, their text and their profiles."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    UniqueConstraint,
)

from citebus.catalog.tables.base import Text, schema

documents = Table(
    "documents",
    schema,
    Column("id", Text, primary_key=True),
    Column("connection_id", Text, ForeignKey("connections.id"), nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("metadata", JSON, nullable=False),
    Column("metadata_revision", Integer, nullable=False),
    # The folder that the file came from, and its name there. Together they identify the document.
    Column("origin", Text, nullable=False),
    Column("given_name", Text, nullable=False, server_default="", index=True),
    # For a record of a JSON Lines file, this is its name up to the "#".
    Column("record_file", Text, index=True),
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
    # The format that its text was read as, and the version of that format's reader. Both are set with the text.
    Column("format", Text, nullable=False, server_default=""),
    Column("reader_version", Integer, nullable=False, server_default="0"),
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
