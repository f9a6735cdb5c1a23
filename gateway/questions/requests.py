"""Checks a request to run a pipeline, and gathers all that the run begins with."""

from copy import deepcopy
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import conversations, generations, revisions, runs, scopes
from citebus.catalog.keys import Caller
from citebus.errors import InvalidInputError, NotFoundError, past_limit
from citebus.filtering.parser import parse_filter
from citebus.formats.names import canonical
from citebus.settings import Limits
from citebus.text.markers import only_markers
from citebus.v1.artifacts_pb2 import FocusedDocument, History, Turn
from citebus.v1.definitions_pb2 import Mode, Pipeline
from citebus.v1.flags_pb2 import Flags
from citebus.v1.history_pb2 import StoredRun
from citebus.v1.node_pb2 import Scope
from citebus.v1.query_pb2 import RunOptions

from ..authoring.applying import pending
from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshot, Snapshots


@dataclass(frozen=True)
class Beginning:
    question: str
    options: RunOptions
    snapshot: Snapshot
    mode: Mode
    pipeline: Pipeline
    # The caller's, narrowed by the request.
    scope: Scope
    generation: int
    history: History
    # The documents that the history drew on.
    history_sources: set[str]
    # The ids of those of the conversation's attachments that are in that scope.
    attachments: list[str]
    # It is to be answered by a pipeline that has a scan stage.
    may_scan: bool
    # False for a search, and for a mode that only retrieves.
    answering: bool


def check(question: str, options: RunOptions, limits: Limits) -> None:
    if len(question) > limits.question_characters:
        raise past_limit("The question", limits.question_characters, "characters", "question_characters")
    if not any(character.isalnum() for character in question):
        raise InvalidInputError("The question is empty: it has no words.")
    if options.HasField("top_k") and not options.top_k:
        raise InvalidInputError("top_k must be at least 1.")
    if options.top_k > limits.top_k:
        raise past_limit("top_k", limits.top_k, "passages", "top_k")
    if len(options.history) > limits.history_turns:
        raise past_limit("The history", limits.history_turns, "turns", "history_turns")
    if options.history and options.conversation_id:
        raise InvalidInputError("Give a conversation or a history, but not both.")
    if options.attachments and not options.conversation_id:
        raise InvalidInputError("Attachments belong to a conversation, so name one.")
    if not (-1 <= options.dense_threshold <= 1 and -30 <= options.rerank_threshold <= 30):
        raise InvalidInputError("A dense threshold must be from -1 to 1, and a rerank threshold from -30 to 30.")


def begin(
    db: Connection,
    question: str,
    options: RunOptions,
    caller: Caller,
    snapshots: Snapshots,
    author: Author,
    answering: bool = False,
) -> Beginning:
    limits, snapshot = author.settings.limits, snapshots.current(db)
    if options.draft:
        snapshot = Snapshot(pending(db, author)[0], author.settings.pipeline.enabled_stages, snapshot.layout)
        snapshot.revision.info.number = revisions.active_number(db)
    if options.global_settings:
        if answering or options.pipeline or options.mode:
            raise InvalidInputError("The global search settings are for a search that names no pipeline and no mode.")
        snapshot = snapshot.for_global_search(author.settings)
    mode, pipeline = snapshot.choose(options.mode, options.pipeline)

    scope, history, turns, attached = deepcopy(caller.scope), History(turns=options.history), [], {}
    if conversation := options.conversation_id:
        conversations.find(db, caller.principal_id, conversation)
        scope.connection_ids.append(conversation)
        attached = conversations.attachments(db, conversation)
        stored = runs.turns(db, caller, conversation, limits.history_turns)
        turns = [turn for turn in stored if turn.answer]
        history.turns.extend(map(_turn, turns))
        if stored and stored[-1].withheld:
            # A follow-up to a turn that is gone must not fall back on the document of the turn before that.
            options = deepcopy(options)
            options.new_subject = True
    if options.attachments:
        for name in map(canonical, options.attachments):
            if name not in attached:
                raise NotFoundError(f"The conversation has no attachment named {name!r}.")
        scope = Scope(connection_ids=[conversation], document_ids=[attached[canonical(n)] for n in options.attachments])
    scope = scopes.narrow(db, scope, options.connections, options.documents)
    if options.filter.strip():
        scope.filter.CopyFrom(parse_filter(options.filter, limits))
    in_scope = [each for each in attached.values() if each in (scope.document_ids or [each])]
    answering = answering and mode.policy != "retrieve"
    has_scan_stage = any(step.enabled and step.gives(Flags) for step in snapshot.plan(pipeline).values())
    return Beginning(
        question=question,
        options=options,
        snapshot=snapshot,
        mode=mode,
        pipeline=pipeline,
        scope=scope,
        generation=generations.active(db),
        history=history,
        history_sources=runs.sources_of(db, [turn.info.id for turn in turns]) if turns else set(),
        attachments=in_scope if conversation in scope.connection_ids else [],
        may_scan=answering and has_scan_stage,
        answering=answering,
    )


def _turn(run: StoredRun) -> Turn:
    # Its markers name sources that this run doesn't have.
    turn = Turn(question=run.question, answer=only_markers(run.answer, ()))
    if run.HasField("focus"):
        turn.focus.CopyFrom(run.focus)
        if not run.focus.basis:
            cited = dict.fromkeys(each.document_id for each in run.citations)
            turn.focus.documents.extend(FocusedDocument(id=each) for each in cited)
    return turn
