"""A sentence of the evidence as the models read it, and the words by which it is compared with a question."""

from citebus.text.names import word_key
from citebus.text.passages import labelled, text_at
from citebus.text.words import content_terms, terms
from citebus.v1.artifacts_pb2 import Passage

# What stands between two cells in the text of a table.
CELL_BREAK = " | "
_ABOUT_NOTHING = frozenset(
    content_terms("""
        agreement contract document clause provision section mention contain include party true long many much
    """)
)


def nearest_heading(passage: Passage) -> str:
    return passage.section.rpartition(" > ")[2]


def under_heading(passage: Passage, start: int, end: int) -> str:
    """The title is left out, since the focus has dealt with names."""
    return labelled("", nearest_heading(passage), text_at(passage, start, end))


def telling_keys(question: str) -> set[str]:
    return set(map(word_key, set(content_terms(question)) - _ABOUT_NOTHING))


def word_keys(passage: Passage, start: int, end: int) -> set[str]:
    return set(map(word_key, terms(under_heading(passage, start, end))))
