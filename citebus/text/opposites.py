"""Turns a claim into its opposite.

The entailment model finds some texts at odds with any claim. Its view of the opposite claim shows how much of its doubt
is of that kind.
"""

import re
from dataclasses import dataclass

_PAIRS = """
    increase/decrease increases/decreases increased/decreased increasing/decreasing increase/reduce increases/reduces
    increased/reduced raises/lowers higher/lower high/low more/less greater/smaller larger/smaller longer/shorter
    stronger/weaker better/worse improve/worsen improves/worsens improved/worsened positive/negative
    positively/negatively promote/inhibit promotes/inhibits activates/inhibits promotes/suppresses enhances/impairs
    causes/prevents accelerates/slows upregulates/downregulates upregulated/downregulated effective/ineffective
    before/after earlier/later above/below majority/minority maximum/minimum allowed/forbidden permitted/prohibited
    includes/excludes included/excluded
"""
_NEGATION = re.compile(r"\b(?:(?:does|do|did) not|not|no) |(?<=\bcan)not\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|may|will|must|shall)\b")


def _antonyms() -> dict[str, str]:
    """A word that is in several pairs keeps its first partner."""
    antonyms: dict[str, str] = {}
    for pair in _PAIRS.split():
        one, other = pair.split("/")
        antonyms.setdefault(one, other)
        antonyms.setdefault(other, one)
    return antonyms


_ANTONYMS = _antonyms()


@dataclass(frozen=True)
class Opposite:
    text: str
    # The doubt, in log-odds, that the model has about such an opposite when the text settles neither claim.
    usual_doubt: float


def opposite_of(claim: str) -> Opposite | None:
    if _NEGATION.search(claim):
        return Opposite(_NEGATION.sub("", claim, count=1), 2.0)
    for word in re.finditer(r"\w+", claim):
        if antonym := _ANTONYMS.get(word[0].lower()):
            return Opposite(claim[: word.start()] + antonym + claim[word.end() :], 2.0)
    if verb := _AUXILIARY.search(claim):
        # The model doubts every sentence with "not" in it a little more.
        return Opposite(f"{claim[: verb.end()]} not{claim[verb.end() :]}", 3.5)
    return None
