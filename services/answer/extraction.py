"""Answers with no LLM: the evidence's own best sentences, word for word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from citebus.models.loading import Scoring
from citebus.text.markers import without_lookalikes
from citebus.text.passages import cite, labelled, text_at
from citebus.text.words import content_terms, terms, topic_terms
from citebus.v1.artifacts_pb2 import Answer, Passage, Span
from citebus.v1.settings_pb2 import AnswerSettings

# These seven are in the cross-encoder's logits.
# What a passage's retrieval score, from 0 to 1, adds to each of its sentences.
RETRIEVAL_BONUS = 3.0
# What a sentence gains by having the question's words itself, and not only in its heading.
WORDS_BONUS = 2.0
# What it loses by standing in an exhibit, which is often another contract with clauses of the same kind.
EXHIBIT_MALUS = 1.5
# How far behind the best sentence another may be, and still be quoted.
MARGIN = 2.0
# Doubt when every word of the question is in the title, which the model rewards as if it were an answer.
TITLE_DOUBT = 7.0
# Doubt when the passage has none of the question's other words.
TOPIC_DOUBT = 4.0
# Doubt when it has none of the question's names: the right topic in the wrong document.
NAME_DOUBT = 5.0

# Once the answer is this long, no further sentence is added.
ENOUGH_CHARACTERS = 400
# A question that loses the words of a title still needs these to make sense.
_GENERIC = frozenset(terms("agreement contract"))
_EXHIBIT = re.compile(r"(?i)\b(?:exhibit|schedule|annex|appendix)\b")


@dataclass
class _Sentence:
    passage: Passage
    span: Span
    bonus: float
    logit: float = 0

    @property
    def text(self) -> str:
        return text_at(self.passage, self.span.start, self.span.end)

    @property
    def rank(self) -> float:
        return self.logit + self.bonus


async def extend(
    answer: Answer, question: str, passages: Sequence[Passage], settings: AnswerSettings, model: Scoring
) -> bool:
    """Adds the sentences that answer the question. False when the documents don't say."""
    best = (await _shortlist(question, passages, model))[: settings.max_sentences]
    # Read again with no title on either side: does the sentence itself speak to the question?
    pairs = [
        (_without_title(question, s.passage), labelled("", s.passage.section.rpartition(" > ")[2], s.text))
        for s in best
    ]
    for sentence, logit in zip(best, await model.score_pairs(pairs), strict=True):
        sentence.logit = (sentence.logit + logit) / 2
    enough, found = len(answer.text) + ENOUGH_CHARACTERS, False
    for sentence in sorted(best, key=attrgetter("rank"), reverse=True):
        quoted = without_lookalikes(" ".join(sentence.text.split()))
        convincing = sentence.logit - _doubt(question, sentence.passage) >= settings.min_relevance
        found |= convincing
        if convincing and quoted not in answer.text and len(answer.text) < enough:
            number = len(answer.citations) + 1
            answer.citations.append(cite(number, sentence.passage, sentence.span.start, sentence.span.end))
            answer.text = f"{answer.text} {quoted} [{number}]".lstrip()
    answer.answered |= found
    return found


async def _shortlist(question: str, passages: Sequence[Passage], model: Scoring) -> list[_Sentence]:
    sentences = [sentence for passage in passages for sentence in _sentences(question, passage)]
    logits = await model.score(question, [labelled(s.passage.title, s.passage.section, s.text) for s in sentences])
    for sentence, logit in zip(sentences, logits, strict=True):
        sentence.logit = logit
    sentences.sort(key=attrgetter("rank"), reverse=True)
    return [sentence for sentence in sentences if sentence.rank > sentences[0].rank - MARGIN]


def _sentences(question: str, passage: Passage) -> Iterator[_Sentence]:
    topic = topic_terms(question, passage.title)
    in_exhibit = bool(_EXHIBIT.match(passage.section)) and not _EXHIBIT.search(question)
    for span in passage.sentences:
        shared = topic.intersection(terms(text_at(passage, span.start, span.end)))
        bonus = (
            RETRIEVAL_BONUS * min(max(passage.score, 0), 1)
            + WORDS_BONUS * len(shared) / (len(topic) or 1)
            - EXHIBIT_MALUS * in_exhibit
        )
        yield _Sentence(passage, span, bonus)


def _without_title(question: str, passage: Passage) -> str:
    title = set(terms(passage.title)) - _GENERIC
    kept = (word for word in question.split() if not content_terms(word) or not title.issuperset(content_terms(word)))
    return " ".join(kept) or question


def _doubt(question: str, passage: Passage) -> float:
    asked, topic = set(content_terms(question)), topic_terms(question, passage.title)
    names = set(content_terms(" ".join(word for word in question.split()[1:] if word[0].isupper())))
    known = set(terms(labelled(passage.title, passage.section, passage.text)))
    return (
        TITLE_DOUBT * len(asked - topic) / (len(asked) or 1)
        + TOPIC_DOUBT * len(topic - known) / (len(topic) or 1)
        + NAME_DOUBT * (bool(names) and names.isdisjoint(known))
    )
