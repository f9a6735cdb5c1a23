"""Puts a layout in force, and ends it."""

from copy import deepcopy

from sqlalchemy import Connection

from citebus.catalog import audit, revisions
from citebus.errors import ConflictError, InvalidInputError
from citebus.formats.definitions import by_key
from citebus.settings import Settings
from citebus.v1.pipelines_pb2 import LayoutState, LiveLayout, PostLayoutRequest

from . import drafts
from .drafts import Author
from .editing import drawn
from .layouts.overlay import DEFAULT_KEY, config_of, lay


def state(db: Connection, settings: Settings) -> LayoutState:
    if live := revisions.layout(db):
        return live.state
    return LayoutState(config=config_of(revisions.find(db), settings), resumable=revisions.resumable_layout(db))


def post(db: Connection, author: Author, request: PostLayoutRequest) -> LayoutState:
    if request.resumes and request.resumes != revisions.resumable_layout(db):
        raise ConflictError("That layout has been ended or replaced, or the revision has changed.")
    before = revisions.layout_hash(db)
    if request.HasField("pipeline"):
        request = _with_its_file(db, author, request)
    live = _over_active_revision(db, author, request)
    if request.HasField("pipeline") and not live.state.changes:
        end(db, author.actor)
        return state(db, author.settings)
    revisions.set_layout(db, live)
    if live.state.hash != before:
        audit.record(db, author.actor, "layout.post", DEFAULT_KEY, _in_words(live.state))
    return live.state


def end(db: Connection, who: audit.Actor) -> None:
    if live := revisions.layout(db):
        audit.record(db, who, "layout.end", DEFAULT_KEY, _in_words(live.state))
    revisions.set_layout(db, None)


def end_by_restart(db: Connection) -> None:
    """Nobody chose to end it, so the browser that made it may post it again."""
    layout_hash = revisions.layout_hash(db)
    end(db, audit.SYSTEM)
    revisions.set_resumable_layout(db, layout_hash)


def follow_new_revision(db: Connection, author: Author) -> list[str]:
    """Gives the warnings."""
    revisions.set_resumable_layout(db, "")
    earlier = revisions.layout(db)
    if earlier is None:
        return []
    try:
        live = _over_active_revision(db, author, earlier.request)
    except InvalidInputError as error:
        end(db, author.actor)
        return [f"The live layout has ended, since it does not fit this revision. {error}"]
    live.state.in_draft = earlier.state.in_draft
    revisions.set_layout(db, live)
    return ["A live layout is still in force. `citebus layout end` ends it."]


def over_drafts(db: Connection, author: Author) -> LiveLayout | None:
    """The drafts with the live layout laid over them, unless there is none or they have it in them already."""
    live = revisions.layout(db)
    if live is None or live.state.in_draft:
        return None
    return lay(live.request, drafts.current(db), author, drafts.applied(db))


def set_in_draft(db: Connection, layout_hash: str, *, in_draft: bool) -> None:
    live = revisions.layout(db)
    if live and live.state.hash == layout_hash:
        live.state.in_draft = in_draft
        revisions.set_layout(db, live)


def _over_active_revision(db: Connection, author: Author, request: PostLayoutRequest) -> LiveLayout:
    active = revisions.find(db)
    live = lay(request, by_key(active.definitions), author.as_resolved(active))
    live.revision.info.CopyFrom(active.info)
    return live


def _with_its_file(db: Connection, author: Author, given: PostLayoutRequest) -> PostLayoutRequest:
    """The file stands in for the pipeline if another revision, or a draft, changes the one that it was made from."""
    applied = drafts.applied(db)
    if given.pipeline.etag != drafts.etag(applied[DEFAULT_KEY]):
        raise ConflictError("The pipeline has changed since you read it. Discard your change, and make it again.")
    request = deepcopy(given)
    request.file = drawn(given.pipeline, applied, author).file
    return request


def _in_words(layout: LayoutState) -> str:
    return ", ".join(layout.changes) or "no change"
