"""Reads from a conversation's earlier turns what a follow-up leaves unsaid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from citebus.catalog import profile_reading, reading
from citebus.catalog.profile_reading import Profiled
from citebus.text.greetings import is_only_greeting, without_greeting
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import FOCUS_BASIS_UNSPECIFIED, Turn
from citebus.v1.node_pb2 import Scope

from .naming import MOST_FOR_A_BARE_NAME, find_named
from .rewording import only_names, without_names

TURNS_READ = 20
REFERS_BACK = re.compile(
    r"(?i)^\W*(?:and|also|what about|how about)\b"
    r"|\b(?:it|its|they|them|their|(?:the|this|that|same) (?:agreement|contract|lease|document|file|one))\b"
)
REFERS_TO_SEVERAL = re.compile(
    r"(?i)\b(?:of|among) (?:them|these|those)\b|\b(?:these|those) (?:contracts|agreements)\b"
)


@dataclass
class Earlier:
    documents: list[Profiled] = field(default_factory=list)
    # The words that named a document which the caller does not have.
    missing: list[str] = field(default_factory=list)
    # The turn named no document, and these are the ones that it cited.
    only_cited: bool = False


def earlier_subject(db: Connection, scope: Scope, turns: Sequence[Turn]) -> Earlier:
    """A stored turn says what it was about. Of a history that a client keeps, the latest name counts."""
    for turn in _asking(turns):
        focus = turn.focus
        if turn.HasField("focus") and focus.total <= len(focus.documents):
            documents = profile_reading.by_id(db, scope, [each.id for each in focus.documents])
            only_cited = focus.basis == FOCUS_BASIS_UNSPECIFIED
            return Earlier(documents, [each.words for each in focus.missing], only_cited)
        named = find_named(db, scope, without_greeting(turn.question))
        if named.documents or named.missing:
            return Earlier(named.documents, [each.words for each in named.missing])
    return Earlier()


def earlier_question(db: Connection, scope: Scope, turns: Sequence[Turn]) -> str:
    """The latest that asked something, without its names."""
    for turn in _asking(turns):
        named = find_named(db, scope, without_greeting(turn.question))
        if not only_names(named):
            question = without_names(named)
            for missing in named.missing:
                question = question.replace(missing.words, "the agreement")
            return question
    return ""


def _asking(turns: Sequence[Turn]) -> list[Turn]:
    """The latest first."""
    return [turn for turn in reversed(turns[-TURNS_READ:]) if not is_only_greeting(turn.question)]


def have_its_words(db: Connection, scope: Scope, documents: Sequence[Profiled], question: str) -> bool:
    """Whether one of the documents has every telling word of the question, and so is likely to be meant."""
    wanted = set(content_terms(question)) - set(terms("long many much often soon"))
    texts = (reading.read_text(db, scope, each.id).text for each in documents[:MOST_FOR_A_BARE_NAME])
    return any(wanted.issubset(terms(text)) for text in texts)
