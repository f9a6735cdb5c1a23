"""What all tables share: the schema, the type of text, and ids."""

import secrets
import time

import sqlalchemy
from sqlalchemy import (
    Dialect,
    MetaData,
    TypeDecorator,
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
