"""Sets the papers for a claim against those that are against it. It counts them, and gives no verdict."""

from collections import Counter
from collections.abc import Sequence

from citebus.v1 import papers_pb2 as pb
from citebus.v1.papers_pb2 import Statement, Study

from . import cues, designs, short_claims
from .concepts import Concepts
from .ranking import may_speak_for_the_topic
from .sentences import sentences_of

STANCES = {
    pb.STANCE_FOR: "For",
    pb.STANCE_AGAINST: "Against",
    pb.STANCE_MIXED: "Mixed",
    pb.STANCE_UNCLEAR: "Unclear",
}
# How many papers of each stance the summary quotes. The evidence table has them all.
MOST_OF_A_SIDE = 4
MOST_QUOTED = {
    pb.STANCE_FOR: MOST_OF_A_SIDE,
    pb.STANCE_AGAINST: MOST_OF_A_SIDE,
    pb.STANCE_MIXED: 2,
    pb.STANCE_UNCLEAR: 2,
}
_PLURALS = {"": "papers of no stated design", "Case series": "case series"}


def summary_of(studies: Sequence[Study]) -> list[Statement]:
    """Of studies that are in the order of their strength, which it keeps."""
    sided = [each for each in studies if each.grounds and each.stance != pb.STANCE_UNCLEAR]
    room, summary = dict(MOST_QUOTED), []
    for study in studies:
        # An unclear paper is quoted only if it is a randomised trial, or would outweigh one that has a side.
        outweighs = any(designs.strength(study) < designs.strength(each) for each in sided)
        is_weighty = bool(study.count and sided) and (outweighs or study.design.text == "Randomised trial")
        if study.grounds and room[study.stance] and (study in sided or is_weighty):
            room[study.stance] -= 1
            label = " · ".join(filter(None, [STANCES[study.stance], designs.label_of(study)]))
            summary += [Statement(text=quote.text, quotes=[quote], label=label) for quote in study.grounds]
    return summary


def relations_of(studies: Sequence[Study]) -> tuple[list[Statement], list[Statement]]:
    """Agreements and disagreements."""
    supporting, opposing = _with(studies, pb.STANCE_FOR), _with(studies, pb.STANCE_AGAINST)
    agreements = [
        Statement(text=f"These papers are all {word}: {_designs(side)}.", quotes=[each.grounds[0] for each in side])
        for word, side in (("for", supporting), ("against", opposing))
        if len(side) > 1
    ]
    if not (supporting and opposing):
        return agreements, []
    text = f"The papers conflict. For: {_designs(supporting)}. Against: {_designs(opposing)}."
    strongest = [*supporting[:MOST_OF_A_SIDE], *opposing[:MOST_OF_A_SIDE]]
    return agreements, [Statement(text=text, quotes=[each.grounds[0] for each in strongest])]


def conflict_on(concepts: Concepts, papers: pb.Papers, studies: Sequence[Study]) -> list[Statement]:
    """For a topic such as "aspirin for stroke", which states no claim: the trials that report an effect, and none."""
    with_effect, without = list[pb.Quote](), list[pb.Quote]()
    for study in studies:
        paper, effect = papers.papers[study.paper - 1], study.effect.text
        if (
            len(concepts.names) != 2
            or study.design.text not in designs.TRIALS
            or not may_speak_for_the_topic(paper, papers)
        ):
            continue
        results = [each for each in sentences_of(paper) if each.position > 0.5 and not cues.AIM.search(each.text)]
        has_a_direction = (cues.UP.search(effect) or cues.DOWN.search(effect)) and not cues.NO_EFFECT.search(effect)
        if has_a_direction and min(concepts.named_in(effect)) == 1:
            with_effect += study.effect.quotes
        else:
            without += short_claims.reports_of_no_effect(concepts, paper, results)[:1]
    if not (with_effect and without):
        return []
    text = f"On {' and '.join(concepts.names)}, some trials report an effect and others none."
    return [Statement(text=text, quotes=[*with_effect[:MOST_OF_A_SIDE], *without[:MOST_OF_A_SIDE]])]


def balance_of(studies: Sequence[Study], papers: Sequence[pb.Paper]) -> str:
    """Empty if the topic is no question."""
    if not any(study.stance for study in studies):
        return ""
    sentences = []
    for stance, name in STANCES.items():
        side = _with(studies, stance)
        if stance in (pb.STANCE_FOR, pb.STANCE_AGAINST) or side:
            detail = f" ({_designs(side)})" if side and stance != pb.STANCE_UNCLEAR else ""
            sentences.append(f"{name}: {len(side)}{detail}.")
    if retracted := sum(paper.retracted for paper in papers):
        sentences.append(f"Retracted, and not counted: {retracted}.")
    return " ".join(sentences)


def _with(studies: Sequence[Study], stance: "pb.Stance.ValueType") -> list[Study]:
    return [study for study in studies if study.stance == stance]


def _designs(studies: Sequence[Study]) -> str:
    counts = Counter(study.design.text for study in studies)
    return ", ".join(f"{count} {_named(design, count)}" for design, count in counts.items())


def _named(design: str, count: int) -> str:
    if count == 1:
        return design.lower() or "paper of no stated design"
    return _PLURALS.get(design) or f"{design.lower()}s".replace("studys", "studies")
