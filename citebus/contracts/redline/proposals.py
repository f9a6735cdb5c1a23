"""Decides what a redline proposes for a scan's flags, and where."""

import io
import re
import zipfile
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import docx
from docx.document import Document
from docx.oxml.ns import qn

from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Flag

from .places import Element, Places, shown, text_of
from .tracking import Tracker

MOST_UNPACKED_BYTES = 200 * 1024 * 1024
LONGEST_HEADING = 60

_SIGNATURES = re.compile(r"(?i)\W*(?:in witness|as witness|signed\b|signatures?\b|executed\b|this agreement has been)")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@dataclass
class _Proposal:
    """For one sentence. Where several flags would replace it, the most severe does."""

    start: int
    end: int
    replacement: str = ""
    additions: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)


def redline(original: bytes, text: str, flags: Sequence[Flag], author: str) -> bytes:
    """`text` is the stored text that the flags point into. Only their reasons and fallbacks get into the file."""
    document = _opened(original)
    places, tracker = Places(document.element.body, text), Tracker(document, _clean(author))
    proposals = _proposals([flag for flag in flags if flag.clause_text])
    placed = [(each, places.of(each.start, each.end)) for each in proposals]
    before, like = _place_for_new_clauses(document)
    # From the end backwards, since a change leaves only the places before it as they were.
    for proposal, points in reversed(placed):
        if points:
            _propose(tracker, tracker.runs_between(*points), proposal)

    proposed = {wording for each, points in placed if points for wording in (each.replacement, *each.additions)}
    remarks = [_as_remark(each, text) for each, points in placed if not points]
    for flag in (flag for flag in flags if not flag.clause_text):
        if not flag.fallback:
            remarks.append(flag.reason)
        elif _clean(flag.fallback) not in proposed:
            proposed.add(_clean(flag.fallback))
            run = tracker.add_paragraph(before, like, _clean(flag.fallback))
            tracker.comment(run, run, _clean(flag.reason))
    opening = next(shown(document.element.body, "w:r"))
    for remark in remarks:
        tracker.comment(opening, opening, _clean(remark))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _clean(text: str) -> str:
    return " ".join(_NOT_IN_XML.sub(" ", text).split())


def _opened(original: bytes) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(original)) as archive:
            if sum(each.file_size for each in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise InvalidInputError(f"A redline takes a file of {MOST_UNPACKED_BYTES:,} unpacked bytes at most.")
        return docx.Document(io.BytesIO(original))
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise InvalidInputError("It is no ordinary Word document. Save it as .docx in Word, and scan that.") from None


def _proposals(flags: Sequence[Flag]) -> list[_Proposal]:
    """In the order of the text. The flags come most severe first."""
    found: list[_Proposal] = []
    for flag in flags:
        span = flag.sentence if flag.HasField("sentence") else flag
        proposal = next((each for each in found if each.start < span.end and span.start < each.end), None)
        if proposal is None:
            found.append(proposal := _Proposal(span.start, span.end))
        wording, reason = _clean(flag.fallback), _clean(flag.reason)
        is_new = all(wording not in (each.replacement, *each.additions) for each in found)
        if wording and (flag.fallback_adds or not flag.HasField("sentence")):
            if is_new:
                proposal.additions.append(wording)
        elif wording and not proposal.replacement:
            proposal.replacement = wording
        if reason not in proposal.reasons:
            proposal.reasons.append(reason)
    return sorted(found, key=lambda each: each.start)


def _propose(tracker: Tracker, runs: Sequence[Element], proposal: _Proposal) -> None:
    first, last = runs[0], runs[-1]
    if proposal.replacement:
        first, last = tracker.replace(runs, " ".join([proposal.replacement, *proposal.additions]))
    elif proposal.additions:
        last = tracker.add_after(last, " ".join(proposal.additions))
    tracker.comment(first, last, "\n".join(proposal.reasons))


def _as_remark(proposal: _Proposal, text: str) -> str:
    wording = " ".join([proposal.replacement, *proposal.additions]).strip()
    remark = f"On “{text[proposal.start : proposal.end]}”: {' '.join(proposal.reasons)}"
    return f"{remark} We propose: {wording}" if wording else remark


def _place_for_new_clauses(document: Document) -> tuple[Element, Element]:
    """The paragraph that they go before, and the one that they look like.

    They go before the signatures, or else before the last clause and its heading.
    """
    body = document.element.body
    paragraphs = [each for each in body.iterchildren(qn("w:p")) if text_of(each).strip()]
    paragraphs = paragraphs or [each for each in shown(body, "w:p") if text_of(each).strip()]
    if not paragraphs:
        raise InvalidInputError("Its text stands only in text boxes, which a redline cannot change.")
    texts = [text_of(each).strip() for each in paragraphs]
    signatures = [place for place, text in enumerate(texts) if place > len(texts) / 3 and _SIGNATURES.match(text)]
    place = signatures[0] if signatures else len(texts) - 1
    while not signatures and place > 1 and len(texts[place - 1]) <= LONGEST_HEADING and texts[place - 1][-1] != ".":
        place -= 1
    earlier = [each for each, text in zip(paragraphs[:place], texts, strict=False) if len(text) > LONGEST_HEADING]
    return paragraphs[place], deepcopy(earlier[-1] if earlier else paragraphs[place])
