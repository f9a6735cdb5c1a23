"""Takes a document out of the stored runs."""

from collections.abc import Collection
from copy import deepcopy

from sqlalchemy import Connection, func, select, update

from citebus.catalog.tables import documents, run_sources, runs
from citebus.v1.history_pb2 import RunDetails


def count_erased_with(db: Connection, document_id: str) -> int:
    """How many stored answers `erase_document` would erase."""
    answers = select(func.count()).join_from(run_sources, runs).where(runs.c.outcome.is_not(None))
    return db.execute(answers.where(run_sources.c.document_id == document_id, run_sources.c.in_answer)).scalar_one()


def erase_document(db: Connection, document_id: str) -> None:
    """Erases the answers that may repeat the document. Other runs only lose its passages."""
    # A run's record may be on its way in beside this write. The lock waits for it, and keeps out any later one.
    db.execute(select(documents.c.id).where(documents.c.id == document_id).with_for_update())
    drew_on_it = select(run_sources.c.run_id).where(run_sources.c.document_id == document_id)
    repeat_it = runs.c.id.in_(drew_on_it.where(run_sources.c.in_answer))
    db.execute(update(runs).where(repeat_it).values(outcome=None, details=None))
    for run_id in db.scalars(select(runs.c.id).where(runs.c.id.in_(drew_on_it), runs.c.details.is_not(None))).all():
        stored = RunDetails.FromString(db.scalars(select(runs.c.details).where(runs.c.id == run_id)).one())
        details = without_documents(stored, [document_id])
        db.execute(update(runs).where(runs.c.id == run_id).values(details=details.SerializeToString()))


def without_documents(details: RunDetails, document_ids: Collection[str]) -> RunDetails:
    if not document_ids:
        return details
    kept = deepcopy(details)
    for passages in kept.evidence.passages, *(finding.passages for finding in kept.evidence.findings):
        others = [deepcopy(each) for each in passages if each.document_id not in document_ids]
        del passages[:]
        passages.extend(others)
    # The prompt quotes every passage, and the evidence stage's preview names their documents.
    kept.ClearField("final_prompt")
    for event in kept.events:
        if "passages" in event.counts:
            event.ClearField("preview")
    return kept
