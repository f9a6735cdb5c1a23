"""Marks the papers that retraction notices among the same records are about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from citebus.v1.papers_pb2 import Paper

from ..dedupe.features import notice_of, words_of

# A shorter title could be any phrase of a notice.
FEWEST_WORDS = 3
MOST_PIECES = 40
# A notice sets the title off by one of these, or by the words that lead up to it.
_BETWEEN = re.compile(r"(?i)[:.,;?!\"“”‘’'()\[\]—–]|\s-\s|\bretraction(?: notice| note)?(?: of| to| for)?\b|\bby\b")
_DOI = re.compile(r"10\.\d{4,9}/[^\s\]]+")
_PMID = re.compile(r"(?i)\bPMID:? ?(\d+)")


def mark_retracted(papers: Sequence[Paper]) -> None:
    # "Retraction of …" starts notices, and also papers on eyelids and blood clots. Only a notice names another paper.
    possible = [paper for paper in papers if paper.genre == "retraction" or "retraction" in paper.title.lower()]
    notices = [
        paper
        for paper in possible
        if notice_of(paper) == "retraction" or paper.title.lower().startswith("retraction of")
    ]
    if not notices:
        return
    known = defaultdict[str, list[Paper]](list)
    for paper in papers:
        for name in _names_of(paper):
            known[name].append(paper)
    for notice in notices:
        for paper in _named_by(notice, known):
            paper.retracted, notice.genre = True, "retraction"


def _names_of(paper: Paper) -> Iterator[str]:
    yield from (f"{kind} {paper.ids[kind]}" for kind in ("doi", "pmid") if kind in paper.ids)
    yield f"title {_plain(paper.title)}"
    yield f"start {_plain(paper.title.partition(': ')[0])}"


def _named_by(notice: Paper, known: dict[str, list[Paper]]) -> list[Paper]:
    """By the longest title that it holds, so that a title inside the retracted one is spared, or else by an id."""
    text = f"{notice.title} . {notice.abstract}"
    ids = [f"doi {doi.rstrip('.,;)')}" for doi in _DOI.findall(text.lower())]
    ids += [f"pmid {pmid}" for pmid in _PMID.findall(text)]
    pieces = [piece for piece in map(words_of, _BETWEEN.split(text)) if piece][:MOST_PIECES]
    spans = (list(chain(*pieces[start:end])) for start, end in combinations(range(len(pieces) + 1), 2))
    phrases = sorted(("".join(words) for words in spans if len(words) >= FEWEST_WORDS), key=len, reverse=True)
    # A notice may also cite the papers that showed the fault, so only its first id counts.
    names = [*(f"{kind} {each}" for each in phrases for kind in ("title", "start")), *ids[:1]]
    if notice.genre == "retraction":
        names.insert(0, f"title {_plain(notice.title)}")
    for name in names:
        if found := [paper for paper in known.get(name, ()) if _may_be_retracted_by(paper, notice)]:
            return found
    return []


def _may_be_retracted_by(paper: Paper, notice: Paper) -> bool:
    is_later = bool(notice.year) and paper.year > notice.year + 1
    return paper is not notice and not is_later and not notice_of(paper)


def _plain(text: str) -> str:
    return "".join(words_of(" ".join(_BETWEEN.split(text))))
