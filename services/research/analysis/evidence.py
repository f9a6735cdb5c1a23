"""A paper's design, size and effect, for the evidence table. What is not plainly said stays empty."""

import re
from collections.abc import Sequence

from citebus.v1.papers_pb2 import Paper, Statement, Study

from . import cues, designs
from .sentences import Sentence, sentences_of
from .sizes import size_of

LONGEST_EFFECT = 500
_MEASURED = re.compile(
    r"(?i:\b(?:hazard|odds|risk|rate) ratio|relative risk|\bdifference\b|confidence interval)\D{0,30}\b\d"
    r"|\b(?:a?HR|a?OR|RR|SMD|CI)\b\W{0,4}\d|\b[pP] ?[<=>] ?0?[.·]\d"
)
_AT_THE_START = re.compile(
    r"(?i)\bat baseline\b|\bbaseline characteristics|\bmedian (?:age|follow-up)|\bmean age|"
    r"^pre-?(?:intervention|treatment)"
)


def study_by_rule(paper: Paper) -> Study:
    if paper.retracted:
        return Study(paper=paper.number)
    sentences = sentences_of(paper)
    study = Study(paper=paper.number, design=designs.design_of(paper, sentences))
    if study.design.text in (designs.PROTOCOL, designs.REVIEW):
        return study
    if size := size_of(sentences_on_the_work(sentences), study.design.text):
        study.MergeFrom(Study(count=size.count, size=Statement(text=size.text, quotes=[size.sentence.quote])))
    if effect := _effect(sentences, study):
        study.effect.CopyFrom(effect.stated())
    return study


def sentences_on_the_work(sentences: Sequence[Sentence]) -> list[Sentence]:
    """An abstract with no headings may give its size in any sentence."""
    return [
        each
        for each in sentences
        if designs.tells_what_was_done(each) or not (each.part or cues.OTHERS_WORK.search(each.text))
    ]


def _effect(sentences: Sequence[Sentence], study: Study) -> Sentence | None:
    """The result for the primary outcome, or else the first result, which is usually the main one."""
    results = [
        each
        for each in sentences
        if (each.part == "results" or (not each.part and each.quote.sentence > 1))
        and len(each.text) <= LONGEST_EFFECT
        and not (_AT_THE_START.search(each.text) or cues.HYPOTHESIS.search(each.text))
    ]
    measured = [each for each in results if _MEASURED.search(each.text)]
    is_a_study = study.count or study.design.text in designs.TRIALS
    worded = [each for each in results if is_a_study and _reports_a_change(each.text)]
    primary = [each for each in measured if re.search(r"(?i)\bprimary (?:\w+ )?(?:outcome|end)", each.text)]
    return next(iter(primary or measured or worded), None)


def _reports_a_change(text: str) -> bool:
    has_direction = cues.NO_EFFECT.search(text) or re.search(r"(?i)\b(?:reduced|increased|decreased|improved)\b", text)
    return bool(has_direction) and not any(cue.search(text) for cue in (cues.GUESS, cues.AIM, cues.OTHERS_WORK))
