"""Which pairs of records are compared, and how the verdicts become groups. The work grows with the records alone."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from citebus.v1.papers_pb2 import Paper

from .comparing import Verdict, compare
from .features import Features, features_of

Pair = tuple[int, int]

# Among those that share a key, sorted, a record meets this many that follow it.
WINDOW = 8
KEY_LETTERS = 24
# Before two groups are joined, this many of each are checked for a conflict.
CHECKED = 8


class Grouping:
    def __init__(self, papers: Sequence[Paper]) -> None:
        self._features = [features_of(paper) for paper in papers]
        self._verdicts = {pair: self._compare(pair) for pair in candidate_pairs(self._features)}
        self._group_of = [[index] for index in range(len(papers))]
        # The surest first, so that a record with few fields joins one group and cannot bridge two.
        for verdict in Verdict.CERTAIN, Verdict.LIKELY:
            for pair in self._having(verdict):
                self.join(pair)

    def doubtful(self) -> list[Pair]:
        """The pairs that are one paper if their titles mean the same."""
        return [(a, b) for a, b in self._having(Verdict.IF_SAME_MEANING) if self._group_of[a] is not self._group_of[b]]

    def join(self, pair: Pair) -> None:
        small, large = sorted((self._group_of[index] for index in pair), key=len)
        crossing = ((min(a, b), max(a, b)) for a in small[:CHECKED] for b in large[:CHECKED])
        if small is large:
            return
        is_certain = self._verdicts[pair] == Verdict.CERTAIN
        if not any(self._conflict(each, is_certain) for each in crossing):
            large += small
            for index in small:
                self._group_of[index] = large

    def groups(self) -> list[list[int]]:
        """Every record is in one. They are in the order of their first records."""
        return [sorted(group) for group in {id(group): group for group in self._group_of}.values()]

    def _conflict(self, pair: Pair, is_certain: bool) -> bool:
        """A slip in one record must not undo a certain match, but two DOIs do."""
        a, b = (self._features[index] for index in pair)
        if is_certain and not ("doi" in a.ids and "doi" in b.ids):
            return False
        return self._compare(pair) == Verdict.APART

    def _compare(self, pair: Pair) -> Verdict:
        return compare(self._features[pair[0]], self._features[pair[1]])

    def _having(self, verdict: Verdict) -> list[Pair]:
        return sorted(pair for pair, found in self._verdicts.items() if found == verdict)


def candidate_pairs(features: Sequence[Features]) -> set[Pair]:
    blocks = defaultdict(list)
    for index in sorted(range(len(features)), key=lambda index: _order(features[index])):
        for key in _keys(features[index]):
            blocks[key].append(index)
    return {
        (min(a, b), max(a, b))
        for block in blocks.values()
        for place, a in enumerate(block, 1)
        for b in block[place : place + WINDOW]
    }


def _order(record: Features) -> tuple[object, ...]:
    return record.title, record.families[:1], record.year, record.volume, record.first_page


def _keys(record: Features) -> Iterator[Hashable]:
    """Two records of one paper are all but sure to share one of these."""
    yield from record.ids.items()
    yield "start", record.title[:KEY_LETTERS]
    yield "end", record.title[-KEY_LETTERS:]
    if record.first_page:
        yield "place", record.volume or record.year, record.first_page
    if record.families:
        yield "authors", record.families[:2], record.year
