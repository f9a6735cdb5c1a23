"""Weighs the clause finders' candidates again, by what the reader and the entailment model say of them."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np
import yaml

from citebus.v1.playbooks_pb2 import ClauseType

from .model import Candidate, ClauseModel
from .opinions import Opinions
from .segments import Segments

# Below this confidence no opinion would save a candidate, and above the other none would sink it.
LEAST_ASKED, MOST_ASKED = 0.08, 0.97
MOST_OF_A_TYPE = 6
# The clause model is never surer than this logit says, since some of the labels that it has learnt are wrong.
SUREST_LOGIT = 3.0
WIDEST_MARGIN = 12
# The entailment at which a sentence says the opposite of its type.
OPPOSED = 0.9
# For a type that is defined by examples: how many candidates are judged, and the entailment that bears one out.
MOST_BY_EXAMPLE, BORNE_OUT = 3, 0.8
CONFIDENCE_WHEN_BORNE_OUT = 0.7


@cache
def probes() -> dict[str, dict[str, str]]:
    loaded: dict[str, dict[str, str]] = yaml.load((files(__package__) / "probes.yaml").read_bytes(), yaml.CSafeLoader)
    return loaded


def _logit(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def worth_asking(candidates: Sequence[Candidate], most: int, least: float) -> list[Candidate]:
    """The likeliest few of each type."""
    counts, chosen = Counter[str](), []
    for each in sorted(candidates, key=lambda each: -each.confidence):
        counts[each.type] += 1
        if counts[each.type] <= most and each.confidence >= least:
            chosen.append(each)
    return chosen


async def signs_of(candidates: Sequence[Candidate], segments: Segments, opinions: Opinions) -> list[list[float]]:
    """What the weights of the second opinion are applied to, each of about the same size."""
    asked = [(probes()[each.type], segments.flat(each.sentence)) for each in candidates]
    read = await opinions.read([(probe["question"], text) for probe, text in asked])
    judged = await opinions.judge([(probe["statement"], text) for probe, text in asked])
    return [
        [
            min(_logit(candidate.confidence), SUREST_LOGIT),
            min(max(reading.margin, -WIDEST_MARGIN), WIDEST_MARGIN) / 4,
            _logit(judgement.entailment) / 2,
            _logit(judgement.contradiction) / 2,
            1,
        ]
        for candidate, reading, judgement in zip(candidates, read, judged, strict=True)
    ]


async def reweighed(
    candidates: Sequence[Candidate],
    segments: Segments,
    types: Mapping[str, ClauseType],
    named: Collection[str],
    model: ClauseModel,
    opinions: Opinions,
) -> list[Candidate]:
    """A clause of a type that a rule names may become a flag, so it is asked about however sure the model is."""
    of_model = worth_asking([each for each in candidates if each.type in probes()], MOST_OF_A_TYPE, 0)
    asked = [each for each in of_model if each.confidence >= LEAST_ASKED]
    asked = [each for each in asked if each.confidence < MOST_ASKED or each.type in named]
    by_example = worth_asking([each for each in candidates if types[each.type].examples], MOST_BY_EXAMPLE, LEAST_ASKED)
    weighed = await _of_model(asked, segments, model, opinions) | await _by_example(
        by_example, segments, types, opinions
    )
    # The model's lesser candidates are left out, since they would outrank those that the opinion has lowered.
    kept = [*of_model, *(each for each in candidates if each.type not in probes())]
    return [weighed.get(each, each) for each in kept]


async def _of_model(
    candidates: Sequence[Candidate], segments: Segments, model: ClauseModel, opinions: Opinions
) -> dict[Candidate, Candidate]:
    weighed = {}
    for each, signs in zip(candidates, await signs_of(candidates, segments, opinions), strict=True):
        probe, sentence = probes()[each.type], segments.flat(each.sentence)
        confidence = 1 / (1 + math.exp(-float(np.dot(signs, model.opinion_weights[each.type]))))
        [judged] = await opinions.judge([(probe["statement"], sentence)])
        if "opposite" in probe:
            [opposite] = await opinions.judge([(probe["opposite"], sentence)])
            if opposite.entailment > max(OPPOSED, judged.entailment):
                confidence *= 1 - opposite.entailment
        weighed[each] = replace(each, confidence=confidence, entailment=judged.entailment)
    return weighed


async def _by_example(
    candidates: Sequence[Candidate], segments: Segments, types: Mapping[str, ClauseType], opinions: Opinions
) -> dict[Candidate, Candidate]:
    """No weights are fitted for these, so the opinion only raises one that it is sure of."""
    judged = await opinions.judge([(types[each.type].description, segments.flat(each.sentence)) for each in candidates])
    weighed = {}
    for each, opinion in zip(candidates, judged, strict=True):
        least = CONFIDENCE_WHEN_BORNE_OUT if opinion.entailment >= BORNE_OUT else 0
        weighed[each] = replace(each, confidence=max(each.confidence, least), entailment=opinion.entailment)
    return weighed
