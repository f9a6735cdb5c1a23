"""Reads indemnities from their verb, and those that hold even for the fault of the party that they protect."""

import re
from collections.abc import Iterator

from citebus.text.names import name_words

from .model import Candidate
from .segments import Segments

INDEMNITY, FOR_OWN_FAULT = "indemnity", "indemnity_for_own_fault"
# Not calibrated. The second is for a fault that may be anyone's.
PLAIN, UNNAMED = 0.9, 0.55

_INDEMNIFIES = re.compile(r"(?i)\b(?:indemnif(?:y|ies)|holds?\b[^.;]{0,80}harmless)\b")
_PROMISES = re.compile(
    r"(?i)(?<!neither party )\b(?:shall|will|must|(?:agrees?|undertakes?) to|hereby)"
    r"(?:[ ,]+(?!not\b|no\b|to\b|its\b)\w+){0,5}?[ ,]+indemnif(?:y|ies|ied by)\b"
)
_FAULT = re.compile(r"(?i)\b(?:negligen\w+|fault)\b")
# Of these, the one nearest before the fault says whether the indemnity covers it.
_COVERS_OR_NOT = re.compile(
    r"(?i)\b(?:(?P<covers>regardless of|irrespective of|even (?:if|where|when|though)|whether or not|notwithstanding"
    r"|despite|(?P<only_if_named>including))|except|excluding|unless|other than|save|provided|but not(?! limited)"
    r"|to the extent)\b"
)
_OWNER_BEFORE = re.compile(
    r"((?:[A-Z][\w-]* ){0,2}[A-Z][\w-]*)(?:['’][sS]?| (?:was|is|were|has been))(?: [\w,]+){0,5} $"
)
_OWNER_AFTER = re.compile(r"[\w ,]{0,50}? (?:of|on the part of) (?:the |any |an |such )?((?:[A-Z][\w-]* ?){1,3})")
_THE_PROTECTED = re.compile(r"(?i)indemnitee|indemnified")
_MODAL = re.compile(r"(?i)\b(?:shall|will|must|agrees?|undertakes?|hereby)\b")


def candidates(segments: Segments) -> Iterator[Candidate]:
    for index in range(len(segments.sentences)):
        if "ndemn" in (lower := segments.sentence(index).lower()) or "harmless" in lower:
            sentence = segments.flat(index)
            if _PROMISES.search(sentence):
                yield Candidate(INDEMNITY, index, PLAIN)
            if confidence := max((_confidence(sentence, each) for each in _FAULT.finditer(sentence)), default=0):
                yield Candidate(FOR_OWN_FAULT, index, confidence)


def _confidence(sentence: str, fault: re.Match[str]) -> float:
    before = sentence[: fault.start()]
    leads = list(_COVERS_OR_NOT.finditer(before, max(len(before) - 160, 0)))
    if not leads or not leads[-1]["covers"]:
        return 0
    owner = _OWNER_BEFORE.search(before[leads[-1].end() :]) or _OWNER_AFTER.match(sentence, fault.end())
    if owner is None:
        return 0 if leads[-1]["only_if_named"] else UNNAMED
    return PLAIN if _THE_PROTECTED.search(owner[1]) or _is_protected(owner[1], sentence) else 0


def _is_protected(owner: str, sentence: str) -> bool:
    """It is named soon after the verb, and not as the verb's subject."""
    verb = _INDEMNIFIES.search(sentence)
    if verb is None:
        return False
    subject = _MODAL.split(sentence[: verb.start()])[0][-60:]
    protected = re.split(r"(?i)\b(?:against|from|for)\b", sentence[verb.start() :])[0]
    words = set(name_words(owner)) - {"the"}
    return words <= set(name_words(protected)) and not words <= set(name_words(subject))
