"""Shorthand for migrations. Released ones rely on it, so what a function here does never changes."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def belongs_to(table: str, column: str, owner: str, ondelete: str | None = None) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=f"fk_{table}_{column}", ondelete=ondelete)


def create(table: str, key: list[str], *parts: Any) -> None:
    op.create_table(table, *parts, sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"))


def index(table: str, *columns: str) -> None:
    """One index for each column."""
    for column in columns:
        op.create_index(f"ix_{table}_{column}", table, [column])
