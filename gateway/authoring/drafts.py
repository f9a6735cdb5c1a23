"""Drafts: the active revision's definitions, with the changes that wait for Apply laid over them."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import Connection

from citebus.catalog import audit, revisions
from citebus.errors import ConflictError, InvalidInputError
from citebus.formats.definitions import KINDS, Definition, bundled, by_key, digest, key_of, listed, require
from citebus.settings import Settings
from citebus.v1 import pipelines_pb2 as pb
from citebus.v1.definitions_pb2 import Definitions, Pipeline, Revision, Tool

from ..planning.built_in import SEARCH_TOOL, built_in, built_in_types
from ..planning.expansion import RETRIEVE, Types
from .filters import check_filters
from .graph.switches import tidy_looks
from .resolving import ByKey, Resolver, in_checking_order, inside, used_by
from .rules import check_limits


@dataclass(frozen=True)
class Author:
    """Who is editing, and what their work is checked against."""

    actor: audit.Actor
    types: Types
    settings: Settings

    def resolver(self, definitions: ByKey) -> Resolver:
        return Resolver(definitions, self.types, self.settings)

    def as_resolved(self, revision: Revision) -> Self:
        """The revision's custom tools keep the code that it resolved."""
        return replace(self, types=self.types | {kind.name: kind for kind in revision.node_types} | built_in_types())


def applied(db: Connection) -> dict[str, Definition]:
    return by_key(revisions.find(db).definitions)


def current(db: Connection) -> dict[str, Definition]:
    definitions = applied(db)
    for key, change in revisions.changes(db).items():
        definitions.pop(key, None)
        if change.definition is not None:
            definitions[key] = KINDS[key.partition("/")[0]].FromString(change.definition)
    return definitions


def forget_applied(db: Connection) -> list[str]:
    """Drops the drafts that the active revision now agrees with, and gives the keys of the others."""
    before, now = applied(db), current(db)
    for key in revisions.changes(db):
        if before.get(key) == now.get(key):
            revisions.set_change(db, key, None)
    return sorted(revisions.changes(db))


def etag(definition: Definition | None) -> str:
    return "" if definition is None else digest(definition)[:16]


def overview(db: Connection) -> pb.GetDraftsResponse:
    before, now, changes = applied(db), current(db), revisions.changes(db)
    response = pb.GetDraftsResponse()
    for key in sorted(before | now):
        kind, _, name = key.partition("/")
        state = "new" if key not in before else "deleted" if key not in now else "changed"
        draft = response.drafts.add(kind=kind, name=name, state="applied", etag=etag(now.get(key)))
        if before.get(key) != now.get(key):
            draft.state, draft.saved_by = state, changes[key].saved_by
        draft.bound_to.extend(_bound_to([key], now))
    for definition in now.values():
        definition.etag = etag(definition)
    response.definitions.CopyFrom(bundled(now.values()))
    return response


def _bound_to(keys: Collection[str], definitions: ByKey) -> list[str]:
    return sorted(key for key, definition in definitions.items() if not used_by(definition).isdisjoint(keys))


def received(given: Definitions, base: ByKey, settings: Settings) -> dict[str, Definition]:
    """Without their etags, and each new pipeline with its copy of the global search settings."""
    taken: dict[str, Definition] = {}
    for definition in map(deepcopy, listed(given)):
        definition.etag, key = "", key_of(definition)
        if isinstance(definition, Pipeline):
            tidy_looks(definition)
        with inside(key):
            check_limits(definition, settings.limits)
            if taken.setdefault(key, definition) is not definition:
                raise InvalidInputError("It is given twice.")
    if not taken:
        raise InvalidInputError("There is no definition to save.")
    search = {**built_in(), **base, **taken}[f"tool/{SEARCH_TOOL}"]
    for key, pipeline in taken.items():
        if isinstance(pipeline, Pipeline) and isinstance(search, Tool) and not pipeline.HasField("search"):
            _copy_search(pipeline, base.get(key), search)
    for key, definition in taken.items():
        with inside(key):
            check_filters(definition, base, {**base, **taken}, settings.limits)
    return taken


def _copy_search(pipeline: Pipeline, earlier: Definition | None, search: Tool) -> None:
    if any(node.type == RETRIEVE.name for node in pipeline.nodes):
        own = earlier.search if isinstance(earlier, Pipeline) and earlier.HasField("search") else search.settings
        pipeline.search.CopyFrom(own)


def save(db: Connection, author: Author, given: Definitions, force: bool) -> pb.SaveDraftsResponse:
    now, changes = current(db), revisions.changes(db)
    taken = received(given, now, author.settings)
    for definition in listed(given):
        key = key_of(definition)
        saved_by = changes[key].saved_by if key in changes else ""
        # With no etag there is no telling what it was based on, so only another's unapplied work counts.
        stale = saved_by not in ("", author.actor.principal)
        if definition.etag and key in now:
            stale = definition.etag != etag(now[key])
        if stale and not force and taken[key] != now.get(key):
            kind, _, name = key.partition("/")
            raise ConflictError(
                f"The {kind} {name!r} was changed{f' by {saved_by}' if saved_by else ''} after you read it. "
                "Read it again and redo your change, or overwrite it with --force."
            )
    warnings = _change(db, author, now | taken, taken, "draft.save")
    drafts = [draft for draft in overview(db).drafts if f"{draft.kind}/{draft.name}" in taken]
    return pb.SaveDraftsResponse(drafts=drafts, warnings=warnings)


def delete(db: Connection, author: Author, key: str) -> None:
    now = current(db)
    if require(now, key) == built_in().get(key):
        raise InvalidInputError("It is built in, and as Citebus ships it. It can be changed, but not deleted.")
    if key not in built_in() and (users := _bound_to([key], now)):
        raise InvalidInputError(f"It is still used by: {', '.join(users)}.")
    del now[key]
    _change(db, author, built_in() | now, [key], "draft.delete")


def discard(db: Connection, author: Author, key: str) -> None:
    before, now = applied(db), current(db)
    require(before | now, key)
    now.pop(key, None)
    _change(db, author, now | ({key: before[key]} if key in before else {}), [key], "draft.discard")


def _change(db: Connection, author: Author, wanted: ByKey, keys: Iterable[str], action: str) -> list[str]:
    """Checks these definitions and those that use them, and stores how they differ from the active revision."""
    keys, before, resolver = list(keys), applied(db), author.resolver(wanted)
    for key in in_checking_order({*keys, *_bound_to(keys, wanted)} & wanted.keys()):
        resolver.check(key)
    for key in keys:
        change = revisions.Change(wanted[key].SerializeToString() if key in wanted else None, author.actor.principal)
        revisions.set_change(db, key, change if wanted.get(key) != before.get(key) else None)
        audit.record(db, author.actor, action, key)
    return resolver.warnings
