"""An answer that is being put together, with its citations numbered as they come."""

from collections.abc import Iterable, Sequence

from citebus.text.markers import without_lookalikes
from citebus.text.passages import cite
from citebus.v1.answering_pb2 import Excerpt
from citebus.v1.artifacts_pb2 import Answer, Citation


class Draft:
    def __init__(self) -> None:
        self.lines: list[str] = []
        # False while its citations only point to what may bear on the question.
        self.answered = False
        self._citations: list[Citation] = []

    @property
    def answer(self) -> Answer:
        return Answer(text="\n".join(self.lines), answered=self.answered, citations=self._citations)

    def has(self, citation: Citation) -> bool:
        same_document = (each for each in self._citations if each.document_id == citation.document_id)
        return any(each.start <= citation.start and citation.end <= each.end for each in same_document)

    def marker(self, citation: Citation) -> str:
        for each in self._citations:
            if (each.document_id, each.start, each.end) == (citation.document_id, citation.start, citation.end):
                return f"[{each.number}]"
        self._citations.append(numbered := Citation())
        numbered.CopyFrom(citation)
        numbered.number = len(self._citations)
        return f"[{numbered.number}]"

    def quoted(self, citations: Iterable[Citation]) -> str:
        """Two parts of a question may be answered by one sentence, which is then quoted once."""
        return " ".join(dict.fromkeys(f"{as_text(each.quote)} {self.marker(each)}" for each in citations))


def as_text(text: str) -> str:
    """A document's or a user's words on one line, with nothing that looks like a marker."""
    return without_lookalikes(" ".join(text.split()))


def whole(excerpt: Excerpt) -> Citation:
    return cite(0, excerpt.passage, excerpt.passage.start, excerpt.passage.end)


def key_sentence(excerpt: Excerpt) -> Citation:
    return cite(0, excerpt.passage, excerpt.sentence.start, excerpt.sentence.end)


def in_a_row(names: Sequence[str], last: str = "and") -> str:
    listed = [as_text(name) for name in names]
    return f"{', '.join(listed[:-1])} {last} {listed[-1]}" if len(listed) > 1 else "".join(listed)
