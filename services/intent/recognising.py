"""From the classifier's labels to a question's intent."""

import re

from citebus.text.question_parts import MOST_PARTS, parts_of
from citebus.v1 import answering_pb2 as pb

from .classifier import Classifier
from .conditions import read_condition, topic_words
from .examples import SINGLE

_KINDS = {
    "list": pb.QUESTION_KIND_LIST,
    "count": pb.QUESTION_KIND_COUNT,
    "comparison": pb.QUESTION_KIND_COMPARISON,
    "summary": pb.QUESTION_KIND_SUMMARY,
}
_JOINS_CONDITIONS = re.compile(r"(?i) (?:and|but|as well as) (?!Wales)")


async def intent_of(question: str, classifier: Classifier) -> pb.Intent:
    """Each part of "What law governs it, and when does it end?" has a topic of its own."""
    labels = await classifier.label(parts_of(question)[:MOST_PARTS])
    first = labels[0]
    if first.kind == SINGLE:
        if not all(each.topic for each in labels):
            return pb.Intent(kind=pb.QUESTION_KIND_FACT)
        types = dict.fromkeys(kind for each in labels for kind in each.topic.split())
        return pb.Intent(kind=pb.QUESTION_KIND_CLAUSE, clause_types=types)
    intent = pb.Intent(kind=_KINDS[first.kind], clause_types=first.topic.split())
    if intent.kind == pb.QUESTION_KIND_SUMMARY and intent.clause_types:
        intent.kind = pb.QUESTION_KIND_CLAUSE
    elif intent.kind == pb.QUESTION_KIND_COMPARISON and not intent.clause_types:
        intent.words = topic_words(question)
    elif intent.kind in (pb.QUESTION_KIND_LIST, pb.QUESTION_KIND_COUNT):
        read_condition(question, intent)
        intent.unchecked = intent.unchecked or await _second_condition(question, classifier)
    return intent


async def _second_condition(question: str, classifier: Classifier) -> str:
    """A list on one of two conditions would pass for a list on both."""
    pieces = _JOINS_CONDITIONS.split(question, maxsplit=1)
    if len(pieces) == 1:
        return ""
    first, second = await classifier.label(pieces)
    return pieces[1].rstrip("?. ") if first.topic != second.topic else ""
