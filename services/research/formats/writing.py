"""Gives papers their keys, and writes them in a format."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from citebus.v1.papers_pb2 import Paper

from .bibtex import write_bibtex
from .csl import write_csl, write_lines
from .tables import write_csv
from .tagged import write_ris

WRITERS: dict[str, Callable[[Sequence[Paper]], str]] = {
    "bibtex": write_bibtex,
    "ris": write_ris,
    "csl-json": write_csl,
    "csv": write_csv,
    "jsonl": write_lines,
}
_SMALL_WORDS = {"a", "an", "and", "are", "do", "does", "for", "from", "in", "is", "of", "on", "the", "to", "with"}


def give_keys(papers: Sequence[Paper], *, keep_ids: bool = False) -> None:
    """Such as holick2007vitamin. With `keep_ids`, a record's own id stays, so that documents which cite it still do."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    for paper in papers:
        own = paper.origins[0].id if keep_ids else ""
        stem = paper.key = own if re.fullmatch(r"[\w:./+-]+", own) else _stem(paper)
        # BibTeX takes no notice of a key's case.
        while paper.key.lower() in taken:
            uses[stem] += 1
            paper.key = f"{stem}-{uses[stem] + 1}"
        taken.add(paper.key.lower())


def _stem(paper: Paper) -> str:
    family = "".join(_ascii_words(paper.authors[0].family))[:24] if paper.authors else ""
    words = [word for word in _ascii_words(paper.title) if word not in _SMALL_WORDS]
    return f"{family}{paper.year or ''}{''.join(words[: 1 if family else 3])}" or "paper"


def _ascii_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
