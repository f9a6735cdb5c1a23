"""Chooses among the findings by their meaning: which leads for each paper, and which make the summary."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from citebus.v1.papers_pb2 import PaperNotes, Papers, Statement

from .notes import stands_alone
from .ranking import SIMILARITY, may_speak_for_the_topic

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

SUMMARY_LENGTH = 5
# What each place down the rules' own order costs, as a cosine.
PLACE_COST = 0.05
# How much it counts against a finding that the summary already has one like it.
REPETITION = 0.35
# A finding this much worse than the best is left out, however short the summary then is.
WIDEST_SPREAD = 0.4


def order_findings(
    notes: Sequence[PaperNotes], papers: Papers, topic: "Vectors", vectors: Mapping[str, "Vectors"]
) -> None:
    """First comes the one that is nearest to both the topic and the paper as a whole."""
    for paper, own in zip(papers.papers, notes, strict=True):
        target = (topic + np.frombuffer(paper.vector, "<f4")) / 2 if paper.vector else topic
        worth = {each.text: vectors[each.text] @ target - place * PLACE_COST for place, each in enumerate(own.findings)}
        ordered = PaperNotes(findings=sorted(own.findings, key=lambda each: -worth[each.text]))
        own.ClearField("findings")
        own.MergeFrom(ordered)


def summarise(
    notes: Sequence[PaperNotes], papers: Papers, topic: "Vectors", vectors: Mapping[str, "Vectors"]
) -> list[Statement]:
    """One finding of each of a few papers: near the topic, and unlike each other."""
    waiting = [
        (float(vectors[each.text] @ topic) + paper.scores.get(SIMILARITY, 0) / 2 - place * PLACE_COST, each)
        for paper, own in zip(papers.papers, notes, strict=True)
        for place, each in enumerate(own.findings)
        if may_speak_for_the_topic(paper, papers) and stands_alone(each.text)
    ]
    best = max((worth for worth, _ in waiting), default=0)
    waiting = [(worth, each) for worth, each in waiting if worth >= best - WIDEST_SPREAD]
    chosen: list[Statement] = []

    def gain(candidate: tuple[float, Statement]) -> float:
        worth, finding = candidate
        return worth - REPETITION * max(
            (float(vectors[finding.text] @ vectors[each.text]) for each in chosen), default=0
        )

    while waiting and len(chosen) < SUMMARY_LENGTH:
        chosen.append(max(waiting, key=gain)[1])
        waiting = [(worth, each) for worth, each in waiting if each.quotes[0].paper != chosen[-1].quotes[0].paper]
    return chosen
