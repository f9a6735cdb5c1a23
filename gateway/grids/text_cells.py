"""Fills a cell from the answer that a document's text gave to the question."""

from citebus.text.markers import only_markers
from citebus.text.words import content_terms, terms
from citebus.v1 import grids_pb2 as pb
from citebus.v1.artifacts_pb2 import Citation

from ..runs.run import Run

FOR_REVIEW = "The document is kept for review, so its text is not searched. Ingest it to ask this."

_ABOUT_ANY_DOCUMENT = frozenset(content_terms("agreement contract document clause provision party say mention"))


def text_cell(run: Run, question: str, text: str) -> pb.Cell:
    """A reader that finds nothing may have missed it. So a cell is absent only if the text lacks the words too."""
    outcome = run.outcome
    if outcome.answered and outcome.citations:
        value = only_markers(outcome.answer, ()) if run.llm_calls else " ".join(map(_words_of, outcome.citations))
        return pb.Cell(state=pb.CELL_STATE_FOUND, value=" ".join(value.split()), citations=outcome.citations)
    if run.journal.partial:
        return pb.Cell(state=pb.CELL_STATE_UNSURE, note=" ".join(run.journal.warnings))
    asked = set(content_terms(question)) - _ABOUT_ANY_DOCUMENT
    if asked and not outcome.citations and asked.isdisjoint(terms(text)):
        return pb.Cell(state=pb.CELL_STATE_ABSENT)
    return pb.Cell(state=pb.CELL_STATE_UNSURE, note="No answer was found.", citations=outcome.citations)


def _words_of(citation: Citation) -> str:
    marked = citation.answer if citation.HasField("answer") else citation
    return citation.quote[marked.start - citation.start : marked.end - citation.start]
