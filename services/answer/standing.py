"""What an answer says about amendments, drafts and superseded editions."""

from collections.abc import Sequence

from citebus.contracts.linking import amends_known_contract, described, is_out_of_force
from citebus.v1.answering_pb2 import Amendment, Lookup
from citebus.v1.artifacts_pb2 import Answer, Citation, Focus
from citebus.v1.links_pb2 import RELATION_ORDER_UNDER

from .draft import Draft, as_text, in_a_row, whole


def amendments_to(quotes: Sequence[Citation], lookup: Lookup) -> list[Amendment]:
    """The latest first."""

    def changes(amendment: Amendment, quote: Citation) -> bool:
        overlaps = (each.start < quote.end and quote.start < each.end for each in amendment.targets)
        return quote.document_id == amendment.document_id and any(overlaps)

    return [each for each in lookup.amendments if any(changes(each, quote) for quote in quotes)]


def as_amended(draft: Draft, quotes: Sequence[Citation], lookup: Lookup) -> str:
    """The quotes, after all that amends them, so that the term in force comes first."""
    parts: list[str] = []
    for each in amendments_to(quotes, lookup):
        lead = "Before that, amended" if parts else "This was amended"
        parts.append(f"{lead} by {_dated(each)}: {draft.quoted([whole(each.excerpt)])}")
    if parts:
        parts.append("The original wording:")
    return " ".join([*parts, draft.quoted(quotes)])


def amendments_answer(focus: Focus, lookup: Lookup) -> Answer:
    draft = Draft()
    for each in lookup.amendments:
        draft.lines.append(f"- {_dated(each)}: {draft.quoted([whole(each.excerpt)])}")
    draft.answered = bool(draft.lines)
    if draft.answered:
        draft.lines.insert(0, f"Amendments found: {len(draft.lines)}.")
    else:
        names = in_a_row([each.name for each in focus.documents], "or")
        draft.lines.append(f"I found no document that amends {names}.")
    return draft.answer


def standing_notes(citations: Sequence[Citation], lookup: Lookup) -> list[str]:
    """Labels the cited documents that are orders or not in force, and names the amendments that are not cited."""
    cited = {each.document_id for each in citations}
    labelled = (each for each in lookup.links if is_out_of_force(each) or each.relation == RELATION_ORDER_UNDER)
    notes = [as_text(described(each)) for each in labelled if each.document.id in cited]
    uncited = [
        each.document.name
        for each in lookup.links
        if amends_known_contract(each) and each.other.id in cited and each.document.id not in cited
    ]
    if uncited:
        notes.append(f"The contract is also amended by {in_a_row(uncited)}.")
    return notes


def _dated(amendment: Amendment) -> str:
    name = as_text(amendment.excerpt.passage.document)
    return f"{name} ({amendment.date})" if amendment.date else name
