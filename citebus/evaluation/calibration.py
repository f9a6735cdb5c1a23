"""The best score of each answerable and unanswerable question."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.evaluation.questions import Question
from citebus.evaluation.searching import timed_search
from citebus.evaluation.thresholds import Threshold, whole
from citebus.v1.artifacts_pb2 import Passage

# A scope is a list of names, so in a larger corpus it has the documents that came nearest, and others up to this.
MOST_NAMED = 1000


@dataclass
class Scores:
    answerable: list[float] = field(default_factory=list)
    unanswerable: list[float] = field(default_factory=list)
    # Answerable questions whose documents were not found, which no threshold would change.
    missed: int = 0


async def collect(
    client: AsyncClient,
    questions: Sequence[Question],
    threshold: Threshold,
    options: Options,
    *,
    hide_sources_among: Collection[str] = (),
    on_question: Callable[[], None] = lambda: None,
) -> Scores:
    """Given the names of the corpus, each answerable question is asked again with its documents out of scope."""
    scores = Scores()

    async def search(text: str, scope: Sequence[str] = ()) -> Sequence[Passage]:
        response, _ = await timed_search(client, text, options | threshold.lifted | {"documents": scope})
        return whole(response).hits

    def scored(hits: Sequence[Passage]) -> list[float]:
        return [hit.scores[threshold.score] for hit in hits if threshold.score in hit.scores]

    for question in questions:
        hits = await search(question.text)
        if not question.relevant:
            scores.unanswerable += _best(scored(hits))
        else:
            right = _best(scored([hit for hit in hits if hit.document in question.relevant]))
            scores.answerable += right
            scores.missed += not right
            nearest_first = dict.fromkeys([*(hit.document for hit in hits), *hide_sources_among])
            others = [name for name in nearest_first if name not in question.relevant][:MOST_NAMED]
            if right and others and hide_sources_among:
                scores.unanswerable += _best(scored(await search(question.text, others)))
        on_question()
    return scores


def _best(scores: list[float]) -> list[float]:
    """Empty when nothing was found, which no threshold would change either."""
    return sorted(scores)[-1:]
