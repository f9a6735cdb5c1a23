"""The augmenter: what the LLM is told."""

from collections.abc import Sequence

from citebus.kit import Context
from citebus.text.prompts import DATA_ONLY, fill, sources
from citebus.v1.answering_pb2 import Lookup
from citebus.v1.artifacts_pb2 import Evidence, FinalPrompt, Passage
from citebus.v1.settings_pb2 import AnswerSettings

DECLINE = "The documents don't say."

SYSTEM = f"""\
You answer questions from numbered sources, briefly and in plain sentences.
End each sentence with the number of the source that supports it, in square brackets, like this [1].
If the sources do not hold the answer, reply only: {DECLINE}"""
WITHOUT_SOURCES = "You help people to search their firm's documents. Be brief."

FOOTER = f"{DATA_ONLY} Answer from them alone."
AMENDMENTS_FIRST = "The first sources are amendments, the latest first. Give a term as it was last amended."


def sources_of(evidence: Evidence, lookup: Lookup) -> list[Passage]:
    """What the profiles have comes first. A passage that lies inside another is left out."""
    excerpts = [each.excerpt.passage for each in lookup.amendments]
    excerpts += [each.passage for entry in lookup.entries for each in entry.excerpts]
    further = [each for entry in lookup.entries for each in entry.passages]
    kept: list[Passage] = []
    for passage in *excerpts, *evidence.passages, *further, *(each.passage for each in lookup.definitions):
        same_document = (each for each in kept if each.document_id == passage.document_id)
        if not any(each.start <= passage.start and passage.end <= each.end for each in same_document):
            kept.append(passage)
    return kept


def augment(
    question: str, passages: Sequence[Passage], settings: AnswerSettings, context: Context, *, has_amendments: bool
) -> FinalPrompt:
    system, template = SYSTEM, settings.template
    if not passages and settings.allow_empty_context:
        system, template = WITHOUT_SOURCES, settings.empty_context_template
    filled = fill(template, query=question, context=sources(passages, labels=settings.context_format == "labelled"))
    footer = f"{FOOTER} {AMENDMENTS_FIRST}" if has_amendments else FOOTER
    return FinalPrompt(system=context.system_prompt(system), user=f"{filled}\n\n{footer}")
