"""Makes revisions: by Apply, by a rollback, and those that the gateway makes by itself."""

import logging
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import revisions
from citebus.errors import InvalidInputError
from citebus.formats.definitions import Definition, bundled, by_key, digest, struct
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Definitions, Pipeline, PipelineNode, Revision

from ..planning.built_in import built_in, built_in_types
from ..planning.expansion import RETRIEVE
from ..planning.node_settings import describe
from . import drafts, live_layout
from .drafts import Author
from .resolving import models_of

log = logging.getLogger(__name__)

SIMPLE = Pipeline(
    name="All documents (simple)",
    purpose="Searches every document that you may read, and answers. A start for pipelines of your own.",
    nodes=[
        PipelineNode(
            id="retrieve", type=RETRIEVE.name, settings=struct({"connections": [], "documents": [], "filter": ""})
        ),
        PipelineNode(id="order", type="rerank.order_by_score"),
        PipelineNode(id="answer", type="answer.compose"),
    ],
)


@dataclass(frozen=True)
class Applied:
    revision: Revision
    changed: list[str]
    warnings: list[str]


def changed_keys(before: Revision, after: Revision) -> list[str]:
    old, new = before.info.hashes, after.info.hashes
    return sorted(key for key in {*old, *new} if old.get(key) != new.get(key))


def pending(db: Connection, author: Author) -> tuple[Revision, list[str]]:
    """What Apply would make now, and its warnings."""
    if laid := live_layout.over_drafts(db, author):
        return laid.revision, list(laid.state.warnings)
    resolver = author.resolver(drafts.current(db))
    return resolver.revision(), resolver.warnings


def apply_drafts(db: Connection, author: Author, note: str) -> Applied:
    revision, warnings = pending(db, author)
    live_layout.end(db, author.actor)
    for key in revisions.changes(db):
        revisions.set_change(db, key, None)
    return _activate(db, author, revision, note, warnings)


def apply_given(db: Connection, author: Author, given: Definitions, note: str) -> Applied:
    before = drafts.applied(db)
    resolver = author.resolver(
        (built_in() if given.complete else before) | drafts.received(given, before, author.settings)
    )
    return _activate(db, author, resolver.revision(), note, resolver.warnings)


def rollback(db: Connection, author: Author, number: int, note: str) -> Applied:
    if not number:
        raise InvalidInputError("Say which revision to roll back to.")
    revision, models = revisions.find(db, number), models_of(author.settings)
    warnings = [
        f"Revision {number} was made with the {use} model {name!r}, and this deployment uses {models.get(use)!r}."
        for use, name in sorted(revision.models.items())
        if name != models.get(use)
    ]
    return _activate(db, author, revision, note or f"Rolled back to revision {number}.", warnings, number)


def _activate(
    db: Connection, author: Author, revision: Revision, note: str, warnings: list[str], restored_from: int = 0
) -> Applied:
    before = revisions.find(db) if revisions.active_number(db) else Revision()
    revision.deployment = _deployment(author.settings)
    changed = changed_keys(before, revision)
    if not changed and revision.deployment == before.deployment:
        return Applied(before, [], warnings)
    revisions.add(db, author.actor, revision, note, restored_from)
    if waiting := drafts.forget_applied(db):
        warnings.append(f"These drafts still wait for Apply: {', '.join(waiting)}.")
    warnings += live_layout.follow_new_revision(db, author)
    return Applied(revision, changed, warnings)


def _deployment(settings: Settings) -> str:
    kinds = (kind for _, kind in sorted(built_in_types().items()))
    return digest(bundled(built_in().values()), *kinds, models_of(settings), _defaults())


def _defaults() -> dict[str, str]:
    described = ((name, each) for name, kind in built_in_types().items() for each in describe(kind))
    return {f"{name}.{each.name}": str(each.default_value) for name, each in described}


def follow_deployment(db: Connection, author: Author) -> None:
    """At the first start, and after an upgrade or a change of models. Nobody's draft is applied by it."""
    if not revisions.active_number(db):
        _activate(db, author, author.resolver(built_in()).revision(), "The first start.", [])
    elif (active := revisions.find(db)).deployment != _deployment(author.settings):
        own = {key: each for key, each in by_key(active.definitions).items() if key not in active.built_in}
        _apply_unasked(db, author, built_in() | own, "Citebus was upgraded, or its models were changed.")


def add_simple_pipeline(db: Connection, author: Author) -> None:
    """At the first ingest, unless someone has saved a pipeline."""
    if revisions.first_time(db, "ingest") and not any(
        isinstance(each, Pipeline) and each != built_in().get(key) for key, each in drafts.current(db).items()
    ):
        before = drafts.applied(db)
        _apply_unasked(
            db, author, before | drafts.received(bundled([SIMPLE]), before, author.settings), "The first ingest."
        )


def _apply_unasked(db: Connection, author: Author, definitions: dict[str, Definition], note: str) -> None:
    author = author.as_resolved(revisions.find(db))
    try:
        _activate(db, author, author.resolver(definitions).revision(), note, [])
    except InvalidInputError as error:
        log.warning("The active revision stays as it is. %s", error)
