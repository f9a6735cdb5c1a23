"""Turns a breach of a rule into a flag, which names the sentence that a redline changes."""

import re

from citebus.text.names import word_key
from citebus.text.sentences import sentences_by_paragraph
from citebus.text.words import content_terms
from citebus.v1 import flags_pb2 as pb
from citebus.v1.artifacts_pb2 import Span
from citebus.v1.playbooks_pb2 import Rule

from .contract import Contract
from .finding import Finding
from .segments import LONGEST_CLAUSE, is_heading
from .verdicts import Breach

# A sentence that also says one of these must not be struck out for another fault.
_TO_KEEP = "expiration_date", "license_grant", "cap_on_liability"
_NUMBER = re.compile(r"(?i)\s*(?:(?:section|article|clause) )?(?:\d+(?:\.\d+)*[.)]?|\(?\w{1,4}\))\s+")
_CAPTION = re.compile(r"[^.:]{2,70}[.:]\s+")
# A row of a table has bars between its cells.
_CELL = re.compile(r"[^|\s](?:[^|]*[^|\s])?")
_ENDS = re.compile(r"[.!?][\"”’)\]]*$")
_LEADS_ON = re.compile(r"(?:[:;,]|\b(?:and|or))$")


def flag_for(rule: Rule, breach: Breach, contract: Contract) -> pb.Flag:
    flag = pb.Flag(
        rule_id=rule.id,
        rule=rule.description,
        severity=rule.severity,
        reason=breach.reason,
        clause_type=rule.clause,
        confidence=breach.confidence,
        doubtful=breach.is_doubtful,
        guidance=rule.guidance,
        fallback=rule.fallback,
    )
    if finding := breach.finding:
        clause = finding.clause
        flag.clause_text, flag.section, flag.start, flag.end = clause.text, clause.section, clause.start, clause.end
        if clause.page:
            flag.page = clause.page
        sentences = _sentences(finding, contract.segments.text)
        flag.sentence.CopyFrom(max(sentences, key=lambda each: _nearness(each, rule, contract.segments.text)))
        to_keep = (each for kind in _TO_KEEP if kind != rule.clause for each in contract.findings.found[kind])
        says_more = len(sentences) == 1 and any(each.start == finding.start for each in to_keep)
        flag.fallback_adds = rule.fallback_adds or breach.lacks_something or says_more
    return flag


def _sentences(finding: Finding, text: str) -> list[Span]:
    """The whole sentences of what the models read as one, without a number or a caption."""
    found = []
    for start, end in _whole_sentences(text, finding.clause.start, finding.clause.end + LONGEST_CLAUSE):
        if number := _NUMBER.match(text, start, end):
            start = number.end()
        if (caption := _CAPTION.match(text, start, end)) and is_heading(caption[0]):
            start = caption.end()
        is_read = start < finding.end and finding.start < end
        if is_read and any(map(str.isalpha, text[start:end])) and not is_heading(text[start:end]):
            found.append(Span(start=start, end=end))
    return found or [Span(start=finding.start, end=finding.end)]


def _whole_sentences(text: str, first: int, last: int) -> list[tuple[int, int]]:
    """The items of a list belong to the sentence that leads to them. A cell of a table stands by itself."""
    spans: list[tuple[int, int]] = []
    for start, end in (span for paragraph in sentences_by_paragraph(text[first:last]) for span in paragraph):
        earlier = text[slice(*spans[-1])] if spans else ""
        starts_paragraph = bool(spans) and "\n\n" in text[spans[-1][1] : first + start]
        if earlier and not _ENDS.search(earlier) and (not starts_paragraph or _LEADS_ON.search(earlier)):
            spans[-1] = spans[-1][0], first + end
        else:
            spans.append((first + start, first + end))
    return [cell.span() for span in spans for cell in _CELL.finditer(text, *span)]


def _nearness(sentence: Span, rule: Rule, text: str) -> tuple[int, int]:
    of_rule = set(map(word_key, content_terms(f"{rule.clause.replace('_', ' ')} {rule.description} {rule.fallback}")))
    own = set(map(word_key, content_terms(text[sentence.start : sentence.end])))
    return len(of_rule & own), sentence.end - sentence.start
