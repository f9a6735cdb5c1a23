"""Reads a topic, and words it in other ways."""

import re
from collections.abc import Iterable
from itertools import combinations

from citebus.v1.papers_pb2 import Brief

from .abbreviations import other_forms
from .concepts import concepts_in
from .questions import claim_in, is_open_question, keywords_of, without_verb

LONGEST_PLAIN_SUBJECT = 8
_YEAR = r"(19\d\d|20\d\d)"
_LEAD = r"(?i)[,(]?\s*\b(?:published |written )?"
# A year that a noun follows, as in "after 2008 crisis", is part of the subject.
_END = r"\b(?: onwards?)?\s*(?:\)|(?=[,.;:?]|$|(?:and|but|on|about|in|for|of|with|that)\b))"
_RANGE = re.compile(rf"{_LEAD}(?:between |from |in )?{_YEAR}\s*(?:-|–|to|and|until|through)\s*{_YEAR}{_END}")
_BOUND = re.compile(rf"{_LEAD}(since|from|after|before|until|up to|through|prior to|in) {_YEAR}{_END}")
_COUNTS = ["", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_LATELY = re.compile(
    rf"{_LEAD}(?:(?:in|over|from|of|during) )?(?:the )?(?:last|past) (\d\d?|{'|'.join(_COUNTS)}) ?(year|decade)s?{_END}"
)
_GAPS = re.compile(
    r"(?i)\b(?:(?:research|knowledge|evidence) gaps?|^(?:what are )?(?:the )?gaps|"
    r"open (?:problems|questions)|future directions|unanswered)\b"
)
_COMPARISON = re.compile(r"(?i)\b(?:vs|versus|compar(?:e|ed|ing|ison)|differences? between)\b")
_AGAINST_PLACEBO = re.compile(r"(?i)\b(?:than|to|with|versus) (?:a )?placebo\b")
# What asks for a report, and is no part of its subject.
_REQUEST = re.compile(
    r"(?i)^(?:\W*(?:please|find|show|give me|summari[sz]e|compare|comparing|what (?:is|are)(?: known about)?|"
    r"what do we know about|the|an?|recent|latest|current|"
    r"(?:systematic |literature )?(?:review|survey|overview|comparison) (?:of|on)|"
    r"(?:papers|research|work|studies|literature|evidence) (?:on|about|into|for)|"
    r"(?:advances|progress|trends|developments|state of the art|(?:research |knowledge |evidence )?gaps|"
    r"open (?:problems|questions)|future directions) (?:in|on|for|of))\s+)+"
)


def understand(topic: str, this_year: int) -> Brief:
    brief = Brief(topic=topic)
    brief.intent = "gaps" if _GAPS.search(topic) else "comparison" if _COMPARISON.search(topic) else "review"
    for found in _RANGE.finditer(topic):
        brief.year_from, brief.year_to = sorted(map(int, found.groups()))
    rest = _RANGE.sub(" ", topic)
    for found in _BOUND.finditer(rest):
        word, year = found[1].lower(), int(found[2])
        if word in ("since", "from", "after", "in"):
            brief.year_from = year + (word == "after")
        if word not in ("since", "from", "after"):
            brief.year_to = year - (word in ("before", "prior to"))
    for found in _LATELY.finditer(rest):
        count = int(found[1]) if found[1].isdigit() else _COUNTS.index(found[1].lower()) or 1
        brief.year_from = this_year - count * (10 if found[2].lower() == "decade" else 1)
    rest = " ".join(_LATELY.sub(" ", _BOUND.sub(" ", rest)).split())
    subject = re.sub(r"(?i)(?:\W+(?:and|but))*[\s,.;:?!]*$", "", _REQUEST.sub("", rest))
    brief.subject = subject if any(map(str.isalnum, subject)) else topic
    brief.claim = claim_in(brief.subject, is_sentence=topic.rstrip().endswith(("?", ".")))
    brief.subject = brief.claim or brief.subject
    is_a_question = bool(brief.claim) or is_open_question(brief.subject)
    nouns = without_verb(brief.subject) if is_a_question else brief.subject
    # A question on whether something beats placebo is about every study of it.
    brief.concepts.extend(concepts_in(_AGAINST_PLACEBO.sub(",", nouns) if brief.claim else nouns))
    if is_a_question or len(brief.subject.split()) > LONGEST_PLAIN_SUBJECT:
        brief.keywords = keywords_of(nouns)
    return brief


def variants_of(brief: Brief) -> list[str]:
    """The more useful come first, since a network provider is sent only the first few."""
    concepts = list(brief.concepts)
    keywords = brief.keywords or " ".join(concepts) or brief.subject
    variants = other_forms(brief.keywords or brief.subject)
    if brief.intent == "comparison":
        variants += [f"{keywords} comparison", *concepts]
    variants += [f"{keywords} {'limitations open questions' if brief.intent == 'gaps' else 'review'}"]
    if len(concepts) > 2:
        variants += [" ".join(pair) for pair in combinations(concepts[:4], 2)]
    return variants


def sub_questions_of(brief: Brief) -> list[str]:
    matter = " and ".join(brief.concepts[:3]) if brief.keywords else brief.subject
    questions = [f"Which methods are used to study {matter}?", f"What is still unknown about {matter}?"]
    if len(brief.concepts) < 2:
        return questions
    first, second = brief.concepts[:2]
    related = "How do {} and {} differ?" if brief.intent == "comparison" else "How are {} and {} related?"
    return [related.format(first, second), *questions]


def distinct(texts: Iterable[str], subject: str, most: int) -> list[str]:
    spaced = (" ".join(text.split())[:300] for text in texts)
    unique = {text.lower(): text for text in spaced if any(map(str.isalnum, text)) and text.lower() != subject.lower()}
    return list(unique.values())[:most]
