"""Connections, principals, keys and the audit log."""

import sqlalchemy
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
)

from citebus.catalog.tables.base import Text, schema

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
    # An upload made it, and no admin has set its labels since.
    Column("unlabelled", Boolean, nullable=False, server_default=sqlalchemy.false()),
    # The principal whose upload made it, if that principal could not read it otherwise.
    Column("maker_id", Text),
)

principals = Table(
    "principals",
    schema,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("role", Integer, nullable=False),
    # [[[compartment, ...], ceiling], ...]
    Column("grants", JSON, nullable=False),
    # Of a person: the issuer and the subject, and when the provider last said which groups they are in.
    Column("identity", Text, index=True, unique=True),
    Column("asserted_at", Double),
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
    Column("kind", Integer, nullable=False, server_default="0"),
    # Of a session: when the provider must be asked again, and the refresh token, which only its secret unlocks.
    Column("recheck_at", Double),
    Column("renewal", LargeBinary),
)

audit = Table(
    "audit",
    schema,
    Column("number", Integer, primary_key=True),
    Column("at", Double, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("principal", "key_id", "action", "subject", "detail")),
)
