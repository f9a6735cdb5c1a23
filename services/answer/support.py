"""Finds the sentence of the evidence that a claim rests on.

It compares words and numbers. That catches an invented figure or a statement from nowhere; it does
not catch every statement that twists what the source says.
"""

import re

from citebus.text.passages import labelled, text_at
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Passage, Span

# The share of a claim's telling words that the passage must have.
ENOUGH = 0.6
_UNITS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_DIGITS = {
    **{word: str(number) for number, word in enumerate(terms(f"{_UNITS} seventeen eighteen nineteen"), 2)},
    **{word: f"{number}0" for number, word in enumerate(terms(_TENS), 2)},
}
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_NEGATION = re.compile(r"(?i)\b(?:not?|never|neither|nor|none|nothing|cannot|without|prohibit\w*|forbid\w*)\b|n['’]t\b")


def support(claim: str, passage: Passage) -> tuple[float, Span] | None:
    """The best sentence and how much of the claim it has, if the passage backs the claim."""
    words, figures = _facts(claim)
    all_words, all_figures = _facts(labelled(passage.title, passage.section, passage.text))
    if not figures <= all_figures or len(words & all_words) < ENOUGH * len(words):
        return None
    if _NEGATION.search(re.sub(r"(?i)^\W*no\b[,.]", "", claim)) and not _NEGATION.search(passage.text):
        return None

    def shared(sentence: Span) -> float:
        its_words, its_figures = _facts(text_at(passage, sentence.start, sentence.end))
        return (len(words & its_words) + 2 * len(figures & its_figures)) / (len(words) + 2 * len(figures) or 1)

    best = max(passage.sentences, key=shared, default=None)
    return (shared(best), best) if best and shared(best) else None


def _facts(text: str) -> tuple[set[str], set[str]]:
    words = set(content_terms(_FIGURE.sub(" ", text)))
    written = {_DIGITS[word] for word in words & _DIGITS.keys()}
    figures = {re.sub(r",|\.0+$", "", figure) for figure in _FIGURE.findall(text)}
    return words - _DIGITS.keys(), figures | written
