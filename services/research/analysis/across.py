"""The second pass of synthesis, by rule: where papers agree or differ, and what changes over the years."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from citebus.v1.papers_pb2 import Paper, PaperNotes, Quote, Statement

from . import cues
from .concepts import Concepts
from .phrases import GENERAL, Key, phrases_in
from .sentences import sentences_of

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

# The cosine from which two findings are about the same thing.
SAME_MATTER = 0.65
MOST_OF_A_KIND = 4
MOST_COMPARED = 200
FEWEST_DATED = 8
# By how much a phrase's share of the papers must differ between the earlier and the later ones.
SHIFT = 0.35


def comparable(notes: Sequence[PaperNotes]) -> list[Quote]:
    """The findings that state a direction, or that there is none."""
    quotes = (finding.quotes[0] for each in notes for finding in each.findings[:2])
    return [quote for quote in quotes if _direction(quote.text)][:MOST_COMPARED]


def _direction(text: str) -> str:
    """Empty when a sentence has none, or several."""
    if none := cues.NO_EFFECT.search(text):
        rest = re.split(r"(?i)\b(?:but|whereas|although|while)\b|;", text)
        is_mixed = any((cues.UP.search(part) or cues.DOWN.search(part)) and none[0] not in part for part in rest)
        return "" if is_mixed else "none"
    if re.search(r"(?i)\b(?:no|not)\b", text):
        return ""
    up, down = bool(cues.UP.search(text)), bool(cues.DOWN.search(text))
    return "" if up == down else "up" if up else "down"


def relate(
    findings: Sequence[Quote], vectors: Mapping[str, "Vectors"], concepts: Concepts
) -> tuple[list[Statement], list[Statement]]:
    """Agreements and disagreements. "Up" against "down" is neither: less of a cause may well give more of an effect."""
    every_pair = combinations(range(len(findings)), 2)
    cosines = {(a, b): vectors[findings[a].text] @ vectors[findings[b].text] for a, b in every_pair}
    used = set[tuple[bool, int]]()
    agreements, disagreements = list[Statement](), list[Statement]()
    pairs = [pair for pair, cosine in cosines.items() if cosine >= SAME_MATTER]
    for pair in sorted(pairs, key=lambda pair: -cosines[pair]):
        a, b = sorted((findings[index] for index in pair), key=lambda quote: _direction(quote.text) == "none")
        directions = {_direction(a.text), _direction(b.text)}
        agree, matter = len(directions) == 1, _shared_matter(a.text, b.text, concepts)
        papers = {(agree, a.paper), (agree, b.paper)}
        if len(papers) < 2 or papers & used or not matter or not (agree or "none" in directions):
            continue
        used |= papers
        if agree:
            both = {"none": "no effect", "up": "a rise", "down": "a reduction"}[directions.pop()]
            agreements.append(Statement(text=f"On {matter}, both report {both}.", quotes=[a, b]))
        else:
            disagreements.append(
                Statement(text=f"On {matter}, one reports an effect and the other none.", quotes=[a, b])
            )
    return agreements[:MOST_OF_A_KIND], disagreements[:MOST_OF_A_KIND]


def _shared_matter(a: str, b: str, concepts: Concepts) -> str:
    """The longest phrases of both. Empty unless they share more than the topic itself."""
    others = {key for key, _ in phrases_in(b)}
    shared = {
        key: words
        for key, words in phrases_in(a)
        if key in others and not (cues.UP.search(words) or cues.DOWN.search(words))
    }
    chosen: list[Key] = []
    for key in sorted(shared, key=lambda key: -len(key)):
        if not any(set(key) & set(other) for other in chosen):
            chosen.append(key)
    is_specific = len(chosen) > 1 or any(len(key) > 2 for key in chosen)
    if not is_specific or not any(set(key) - concepts.stems - GENERAL for key in chosen):
        return ""
    return " and ".join(in_running_text(shared[key]) for key in shared if key in chosen[:2])


def in_running_text(phrase: str) -> str:
    return " ".join(
        word.lower() if word.istitle() and len(word) > 1 and word.isalpha() else word for word in phrase.split()
    )


def trends(papers: Sequence[Paper], concepts: Concepts) -> Iterator[Statement]:
    """The phrases that the later half of the papers use much more, or much less, than the earlier half."""
    dated = [paper for paper in papers if paper.year and paper.abstract and not paper.retracted]
    if len(dated) < FEWEST_DATED:
        return
    turn = statistics.median_high(paper.year for paper in dated)
    later = {paper.number for paper in dated if paper.year >= turn}
    if min(len(later), earlier := len(dated) - len(later)) < 3:
        return
    uses, spelling = defaultdict[Key, dict[int, Quote]](dict), dict[Key, str]()
    for sentence in (each for paper in dated for each in sentences_of(paper) if each.part != "other"):
        for key, words in phrases_in(sentence.text):
            if len(key) > 1 and set(key) - concepts.stems - GENERAL:
                uses[key].setdefault(sentence.quote.paper, sentence.quote)
                spelling.setdefault(key, in_running_text(words))
    counts = {key: (len(later & own.keys()), len(own.keys() - later)) for key, own in uses.items() if len(own) >= 3}
    shifts = {key: new / len(later) - old / earlier for key, (new, old) in counts.items()}
    told: list[Key] = []
    for key in sorted(shifts, key=lambda key: (-abs(shifts[key]), -len(key))):
        if (
            abs(shifts[key]) >= SHIFT
            and len(told) < MOST_OF_A_KIND
            and not any(set(key) & set(other) for other in told)
        ):
            told.append(key)
            yield Statement(
                text=f"“{spelling[key]}” is {'rising' if shifts[key] > 0 else 'fading'}: it is in {counts[key][0]} "
                f"of the {len(later)} abstracts from {turn} on, and in {counts[key][1]} of the {earlier} before.",
                quotes=uses[key].values(),
            )
