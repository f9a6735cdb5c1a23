"""Names each cluster by the phrases that its papers share and the others lack."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citebus.v1.papers_pb2 import MapPoint, Paper, Theme, Themes

from .across import in_running_text
from .clusters import NOISE, cluster
from .concepts import Concepts
from .phrases import GENERAL, Key, phrases_in
from .sentences import sentences_of

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

Embed = Callable[[Sequence[str]], Awaitable["Vectors"]]

CANDIDATES = 15
MOST_PHRASES = 5
# A second phrase joins the name if it has this share of the first one's score. A single word needs more.
SECOND_PHRASE, SECOND_WORD = 0.5, 0.75


@dataclass(frozen=True)
class _Phrases:
    # For each paper, how much it is about each phrase: from 0 to 1, and most for those of its title.
    weights: list[dict[Key, float]]
    spellings: dict[Key, Counter[str]]
    # How each word is written inside a sentence, where alone a capital shows a name.
    cases: dict[str, Counter[str]]

    def spelled(self, key: Key) -> str:
        words = self.spellings[key].most_common(1)[0][0].split()
        return " ".join(
            max(cases, key=cases.__getitem__) if (cases := self.cases.get(word.lower())) else in_running_text(word)
            for word in words
        )


async def find_themes(
    papers: Sequence[Paper], vectors: "Vectors", smallest: int, concepts: Concepts, embed: Embed
) -> Themes:
    labels, points = await asyncio.to_thread(cluster, vectors, smallest)
    phrases = await asyncio.to_thread(_phrases_of, papers)
    members = defaultdict(list)
    for place, label in enumerate(labels):
        members[label].append(place)
    themes = Themes(
        points=[MapPoint(paper=paper.number, x=x, y=y) for paper, (x, y) in zip(papers, points, strict=False)]
    )
    leftover, taken = members.pop(NOISE, []), set[Key]()
    for places in sorted(members.values(), key=lambda places: (-len(places), places)):
        scores = _distinctive(places, phrases, concepts, taken)
        # Of the distinctive phrases, those that are close in meaning to the papers make the best names.
        if scores:
            cosines = await embed([phrases.spelled(key) for key in scores]) @ vectors[places].mean(axis=0)
            scores = {
                key: score * max(float(cosine), 0.01)
                for (key, score), cosine in zip(scores.items(), cosines, strict=True)
            }
        best = _without_overlaps(scores)
        naming = [
            key for key in best[:2] if scores[key] >= (SECOND_PHRASE if key[1:] else SECOND_WORD) * scores[best[0]]
        ]
        taken.update(naming)
        if not naming:
            # Papers that share nothing of their own are no theme.
            leftover = sorted(leftover + places)
            continue
        name = " and ".join(map(phrases.spelled, naming))
        themes.themes.add(
            name=_capitalised(name), phrases=map(phrases.spelled, best), papers=[papers[each].number for each in places]
        )
    if leftover:
        themes.themes.append(
            Theme(
                name="Other papers" if themes.themes else "All papers",
                papers=[papers[each].number for each in leftover],
                leftover=True,
            )
        )
    return themes


def _phrases_of(papers: Sequence[Paper]) -> _Phrases:
    found = _Phrases([], defaultdict(Counter), defaultdict(Counter))
    for paper in papers:
        weights = defaultdict[Key, float](float)
        if paper.retracted:
            found.weights.append(weights)
            continue
        sentences = [each.text for each in sentences_of(paper) if each.part != "other"]
        title = paper.title.lower() if paper.title.isupper() else paper.title
        for text, weight in (
            (title, 0.6),
            *((each, 0.3) for each in paper.keywords),
            *((each, 0.15) for each in sentences),
        ):
            for key, words in phrases_in(text):
                weights[key] = min(weights[key] + weight, 1)
                found.spellings[key][words] += 1
        found.weights.append(weights)
        for word in (word.strip("().,;:") for text in sentences for word in text.split()[1:]):
            found.cases[word.lower()][word] += 1
    return found


def _distinctive(places: list[int], phrases: _Phrases, concepts: Concepts, taken: set[Key]) -> dict[Key, float]:
    inside = [phrases.weights[place] for place in places]
    outside = [weights for place, weights in enumerate(phrases.weights) if place not in places]
    scores = {}
    for key, papers in Counter(key for weights in inside for key in weights).items():
        here = sum(weights.get(key, 0) for weights in inside) / len(inside)
        elsewhere = sum(weights.get(key, 0) for weights in outside) / max(len(outside), 1)
        is_the_topic = not set(key) - concepts.stems - GENERAL and (
            len(set(key) - concepts.stems) != 1 or key[0] in GENERAL
        )
        # A name must say what the other papers lack, and more than the names that are given already.
        tells_apart = here > 2 * elsewhere and not any(set(key) - GENERAL <= set(other) for other in taken)
        if papers >= 2 and tells_apart:
            is_a_phrase = len(phrases.spelled(key).split()) > 1
            spread = here * papers / len(inside) * here / (here + elsewhere)
            scores[key] = spread * (1 + is_a_phrase) * (0.1 if is_the_topic else 1)
    return dict(sorted(scores.items(), key=lambda each: -each[1])[:CANDIDATES])


def _without_overlaps(scores: dict[Key, float]) -> list[Key]:
    chosen: list[Key] = []
    for key in sorted(scores, key=lambda key: -scores[key]):
        if not any(
            (set(key) & set(other)) - GENERAL or _abbreviates(*sorted((key, other), key=len)) for other in chosen
        ):
            chosen.append(key)
    return chosen[:MOST_PHRASES]


def _abbreviates(short: Key, long: Key) -> bool:
    """As "PTH" does "parathyroid hormone"."""
    letters = iter("".join(long))
    return (
        len(short) == 1
        and len(short[0]) <= 5
        and short[0][0] == long[0][0]
        and all(each in letters for each in short[0])
    )


def _capitalised(name: str) -> str:
    """Not "mRNA" or "p53"."""
    first = name.split()[0]
    return name[0].upper() + name[1:] if first.islower() and first.replace("-", "").isalpha() else name
