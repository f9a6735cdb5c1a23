"""What has changed between two versions of a document, paragraph by paragraph."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from citebus.contracts.clauses import clause_at
from citebus.errors import InvalidInputError
from citebus.text.sentences import sentences_by_paragraph
from citebus.v1 import comparison_pb2 as pb
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.flags_pb2 import Clause

# Two paragraphs whose words agree by this percentage are one clause, changed.
LEAST_LIKENESS = 50
MOST_CHANGED = 2000

# Its own number changes when a clause is put in before it. A figure that opens a sentence is no such number.
_NUMBER = re.compile(
    r"^(?:(?i:section|article|clause) \d[\d.]*|\d{1,2}(?:\.\d{1,2})*[.)]"
    r"|\d{1,2}(?:\.\d{1,2})+(?= [A-Z(])|\(\w{1,4}\)) "
)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class _Paragraph:
    clause: Clause
    # Without its number.
    words: tuple[str, ...]


def changes(old: RunDocument, new: RunDocument) -> tuple[list[pb.ClauseChange], int]:
    """In the order of the new text, with a removed clause where it stood. Also counts the unchanged paragraphs."""
    before, after = _paragraphs(old), _paragraphs(new)
    blocks = Levenshtein.opcodes([each.words for each in before], [each.words for each in after]).as_matching_blocks()
    same = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    gone = {place: each.words for place, each in enumerate(before) if place not in same}
    come = sorted(set(range(len(after))) - set(same.values()))
    if max(len(gone), len(come)) > MOST_CHANGED:
        raise InvalidInputError(
            f"More than {MOST_CHANGED:,} paragraphs differ. These are not versions of one document."
        )
    pairs = _paired(gone, {place: after[place].words for place in come})

    found = [((place, 1), _change(before[pairs[place]] if place in pairs else None, after[place])) for place in come]
    paired, follows = set(pairs.values()), -1
    for place, paragraph in enumerate(before):
        follows = same.get(place, follows)
        if place in gone and place not in paired:
            found.append(((follows + 1, 0), _change(paragraph, None)))
    return [change for _, change in sorted(found, key=lambda each: each[0])], len(same)


def _paragraphs(document: RunDocument) -> list[_Paragraph]:
    found = []
    for sentences in filter(None, sentences_by_paragraph(document.text)):
        start, end = sentences[0][0], sentences[-1][1]
        clause = clause_at(document, start, end, end - 1)
        clause.text = document.text[start:end]
        flat = " ".join(clause.text.translate(_STRAIGHT_QUOTES).split())
        found.append(_Paragraph(clause, tuple(_NUMBER.sub("", flat).split())))
    return found


def _paired(gone: dict[int, tuple[str, ...]], come: dict[int, tuple[str, ...]]) -> dict[int, int]:
    """The old place of each new paragraph that has one. The most alike are paired first."""
    candidates = [
        (-likeness, new, old)
        for new, words in come.items()
        for _, likeness, old in process.extract(words, gone, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
    ]
    pairs, taken = dict[int, int](), set[int]()
    for _, new, old in sorted(candidates):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _change(old: _Paragraph | None, new: _Paragraph | None) -> pb.ClauseChange:
    change = pb.ClauseChange(old=old.clause if old else None, new=new.clause if new else None)
    if old and new:
        change.kind = pb.CHANGE_KIND_MOVED if old.words == new.words else pb.CHANGE_KIND_CHANGED
    else:
        change.kind = pb.CHANGE_KIND_ADDED if new else pb.CHANGE_KIND_REMOVED
    old_words, new_words = change.old.text.split(), change.new.text.split()
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old_words, new_words).get_opcodes():
        was, now = " ".join(old_words[start:end]), " ".join(new_words[new_start:new_end])
        change.stretches.append(pb.Stretch(kept=now) if tag == "equal" else pb.Stretch(removed=was, added=now))
    return change
