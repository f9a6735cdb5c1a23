"""Tells the documents that a stored answer may repeat from those that its search only found."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from citebus.v1.definitions_pb2 import Revision
from citebus.v1.history_pb2 import StoredRun

revision = "0009"
down_revision = "0008"

SOURCES = sa.text(
    "SELECT run_id, document_id, name, asked, outcome FROM run_sources "
    "JOIN runs ON runs.id = run_id JOIN documents ON documents.id = document_id WHERE outcome IS NOT NULL"
)
ONLY_FOUND = sa.text("UPDATE run_sources SET in_answer = false WHERE run_id = :run_id AND document_id = :document_id")


def upgrade() -> None:
    op.add_column("run_sources", sa.Column("in_answer", sa.Boolean, nullable=False, server_default=sa.true()))
    db = op.get_bind()
    with_custom_tools = {
        row.number
        for row in db.execute(sa.text("SELECT number, revision FROM revisions"))
        if any(kind.code_digest for kind in Revision.FromString(row.revision).node_types)
    }
    only_found = [
        {"run_id": row.run_id, "document_id": row.document_id}
        for row in db.execute(SOURCES)
        if not _may_repeat(row, with_custom_tools)
    ]
    if only_found:
        db.execute(ONLY_FOUND, only_found)


def _may_repeat(source: sa.Row[Any], with_custom_tools: set[int]) -> bool:
    """It is not recorded what an LLM, a custom tool or a later step read, so they count as having read everything."""
    info = StoredRun.FromString(source.asked).info
    if info.llm_calls or info.draft or info.steps > 1 or info.revision in with_custom_tools or not info.mode:
        return True
    outcome = bytes(source.outcome)
    return source.document_id.encode() in outcome or source.name.encode() in outcome
