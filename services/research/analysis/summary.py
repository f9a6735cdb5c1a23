"""Chooses among the findings by their meaning: which leads for each paper, and which make the summary."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citebus.v1.papers_pb2 import Paper, PaperNotes, Papers, Statement, Study

from . import cues, designs
from .concepts import Concepts
from .notes import stands_alone
from .ranking import SIMILARITY, may_speak_for_the_topic

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

SUMMARY_LENGTH = 5
# What each place down the rules' own order costs, as a cosine.
PLACE_COST = 0.04
VAGUENESS_COST = 0.15
SHORT = 70
# How much it counts against a finding that the summary already has one like it.
REPETITION = 0.25
# A finding this much worse than the best is left out, however short the summary then is.
WIDEST_SPREAD = 0.35
# What the strongest design gains over the weakest, and a study of 10,000 over one of no stated size.
DESIGN_GAIN, SIZE_GAIN = 0.15, 0.1


@dataclass(frozen=True)
class Chooser:
    papers: Papers
    concepts: Concepts
    topic: "Vectors"
    # Of each title and each finding, by its text.
    vectors: Mapping[str, "Vectors"]

    def order(self, notes: Sequence[PaperNotes]) -> None:
        for paper, own in zip(self.papers.papers, notes, strict=True):
            ordered = PaperNotes(
                findings=[each for _, each in sorted(self._valued(paper, own), key=lambda each: -each[0])]
            )
            own.ClearField("findings")
            own.MergeFrom(ordered)

    def summary(self, notes: Sequence[PaperNotes], studies: Sequence[Study]) -> list[Statement]:
        """One finding of each of a few papers: near the topic, unlike each other, and from the strongest studies."""
        study_of = {study.paper: study for study in studies}
        waiting = [
            (worth + paper.scores.get(SIMILARITY, 0) * 0.75 + _weight(study_of[paper.number]), each)
            for paper, own in zip(self.papers.papers, notes, strict=True)
            for worth, each in self._valued(paper, own)
            if may_speak_for_the_topic(paper, self.papers) and stands_alone(each.text)
        ]
        best = max((worth for worth, _ in waiting), default=0)
        # The strongest studies of the topic itself are quoted, however they word their results.
        chosen: list[Statement] = []
        for number in self._strongest_on_the_topic(studies):
            if own := [pair for pair in waiting if pair[1].quotes[0].paper == number]:
                chosen.append(max(own, key=lambda pair: pair[0])[1])
                waiting = [pair for pair in waiting if pair not in own]
        waiting = [(worth, each) for worth, each in waiting if worth >= best - WIDEST_SPREAD]

        def gain(candidate: tuple[float, Statement]) -> float:
            likeness = (float(self.vectors[candidate[1].text] @ self.vectors[each.text]) for each in chosen)
            return candidate[0] - REPETITION * max(likeness, default=0)

        while waiting and len(chosen) < SUMMARY_LENGTH:
            chosen.append(max(waiting, key=gain)[1])
            waiting = [(worth, each) for worth, each in waiting if each.quotes[0].paper != chosen[-1].quotes[0].paper]
        chosen.sort(key=lambda each: designs.strength(study_of[each.quotes[0].paper]))
        return chosen

    def _strongest_on_the_topic(self, studies: Sequence[Study]) -> list[int]:
        """The studies are in the order of their strength."""
        sized = (study.paper for study in studies if study.count and study.design.text)
        return [each for each in sized if min(self.concepts.named_in(self.papers.papers[each - 1].title)) == 1][:2]

    def _valued(self, paper: Paper, notes: PaperNotes) -> list[tuple[float, Statement]]:
        """A general sentence is the nearest to any topic. The paper's own result is also near its title."""
        target, valued = (self.topic + self.vectors[paper.title]) / 2, []
        for place, finding in enumerate(notes.findings):
            is_vague = len(finding.text) < SHORT or bool(cues.VAGUE.search(finding.text))
            valued.append(
                (float(self.vectors[finding.text] @ target) - place * PLACE_COST - is_vague * VAGUENESS_COST, finding)
            )
        return valued


def _weight(study: Study) -> float:
    place, _ = designs.strength(study)
    return DESIGN_GAIN * (1 - place / len(designs.BY_STRENGTH)) + SIZE_GAIN * min(math.log10(study.count + 1) / 4, 1)
