"""Finds the duplicates among papers, and makes one paper of each group."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING

from citebus.errors import CitebusError
from citebus.v1.papers_pb2 import Paper

from .features import is_preprint
from .grouping import Grouping

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

Embed = Callable[[Sequence[Paper]], Awaitable["Vectors"]]

# Embedding is slow, and these pairs are rare in real exports.
MOST_DOUBTFUL = 1000
_FIELDS = "year", "venue", "type", "volume", "issue", "pages", "url", "publisher"


async def find_groups(papers: Sequence[Paper], embed: Embed, threshold: float) -> tuple[list[list[Paper]], list[str]]:
    """Every paper is in one. Also gives warnings."""
    grouping = await asyncio.to_thread(Grouping, papers)
    doubtful = grouping.doubtful()[:MOST_DOUBTFUL]
    # Titles alone, since one of the two often has no abstract.
    titles = [Paper(title=papers[index].title, ids=papers[index].ids) for pair in doubtful for index in pair]
    warnings = []
    try:
        vectors = list(await embed(titles)) if titles else []
        for place, pair in enumerate(doubtful):
            if vectors[2 * place] @ vectors[2 * place + 1] >= threshold:
                grouping.join(pair)
    except CitebusError as error:
        warnings.append(f"Records whose titles are worded differently were not compared. {error}")
    return [[papers[index] for index in group] for group in grouping.groups()], warnings


def merged(group: Sequence[Paper]) -> Paper:
    """The fullest published record, with what only the others have."""
    if len(group) == 1:
        return group[0]
    best, *others = sorted(group, key=lambda paper: (is_preprint(paper), -_fullness(paper)))
    paper = deepcopy(best)
    for other in others:
        for name in _FIELDS:
            if not getattr(paper, name) and is_preprint(other) == is_preprint(best):
                setattr(paper, name, getattr(other, name))
        paper.ids.update({name: value for name, value in other.ids.items() if name not in paper.ids})
        paper.keywords.extend(word for word in other.keywords if word not in paper.keywords)
        paper.abstract = max(paper.abstract, other.abstract, key=len)
        # Some databases write titles in capitals.
        if paper.title.isupper() and is_preprint(other) == is_preprint(best):
            paper.title = other.title
        paper.retracted |= other.retracted
        paper.chosen |= other.chosen
        paper.genre = paper.genre or other.genre
        if len(other.authors) > len(paper.authors):
            paper.ClearField("authors")
            paper.authors.extend(other.authors)
        if other.HasField("citation_count"):
            paper.citation_count = max(paper.citation_count, other.citation_count)
    paper.ClearField("origins")
    paper.origins.extend(origin for each in group for origin in each.origins)
    return paper


def _fullness(paper: Paper) -> int:
    return sum(bool(getattr(paper, name)) for name in (*_FIELDS, "authors", "ids"))
