"""What editors have entered in the register, and the index by which it is filtered and sorted."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, LargeBinary, Table

from citebus.catalog.tables.base import Text, schema

register_corrections = Table(
    "register_corrections",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    Column("column_name", Text, primary_key=True),
    # A Fact.
    Column("body", LargeBinary, nullable=False),
    Column("by_agreement", Boolean, nullable=False),
    # The digest of the value that the documents gave then.
    Column("replaced", Text, nullable=False),
)

register_notices = Table(
    "register_notices",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    # A Notice.
    Column("body", LargeBinary, nullable=False),
)

ROW_KEYS = "document", "parties", "effective_date", "expiry", "renewal_term", "notice_period", "governing_law"
DATE_KEYS = "next_renewal", "notice_deadline"

# A row for each scanned document. Its keys are bytes, so that both databases sort them as Python does.
register_rows = Table(
    "register_rows",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    # A `register_index.State`. Only a row that is indexed has keys.
    Column("state", Text, nullable=False, index=True),
    Column("place", LargeBinary),
    *(Column(name, LargeBinary) for name in ROW_KEYS),
    *(Index(f"ix_register_rows_{name}_place", name, "place") for name in ROW_KEYS),
)

# A contract's next renewal and deadline, as counted from any day from `first_day` to `last_day`.
register_dates = Table(
    "register_dates",
    schema,
    Column("document_id", Text, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
    # It is the first renewal whose deadline has not passed.
    Column("by_deadline", Boolean, primary_key=True),
    Column("last_day", Text, primary_key=True),
    Column("first_day", Text, nullable=False),
    Column("place", LargeBinary, nullable=False),
    *(Column(name, LargeBinary, nullable=False) for name in DATE_KEYS),
    *(Index(f"ix_register_dates_{name}_place", name, "place") for name in DATE_KEYS),
    Index("ix_register_dates_days", "by_deadline", "last_day", "first_day"),
)
