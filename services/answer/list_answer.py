"""A list or a count in words. No LLM writes this, so it has every contract that was found and no other."""

from citebus.contracts.clause_types import spoken_type
from citebus.v1.answering_pb2 import Intent, Lookup, Tally
from citebus.v1.artifacts_pb2 import Answer

from .draft import Draft, as_text, in_a_row, key_sentence, whole

_COMPARED = {"=": "of", "<": "of less than", "<=": "of at most", ">": "of more than", ">=": "of at least"}


def list_answer(intent: Intent, lookup: Lookup) -> Answer:
    draft, tally = Draft(), lookup.tally
    if intent.unchecked:
        return Answer(
            text=f"I can't tell: a list cannot be checked for “{as_text(intent.unchecked)}”. "
            "Ask for one kind of clause at a time. The register of contracts has their dates."
        )
    draft.lines.append(_heading(intent, tally))
    for entry in lookup.entries:
        [excerpt] = entry.excerpts
        value = f": {as_text(excerpt.value)}" if intent.value and excerpt.value else ""
        citation = whole(excerpt) if excerpt.type else key_sentence(excerpt)
        draft.lines.append(f"- {as_text(entry.document)}{value} {draft.marker(citation)}")
    draft.answered = bool(lookup.entries)
    draft.lines += filter(None, [_undecided(intent, tally), *_left_out(tally), rest_of(tally, len(lookup.entries))])
    return draft.answer


def _heading(intent: Intent, tally: Tally) -> str:
    checked = f"{tally.checked:,} contract" if tally.checked == 1 else f"{tally.checked:,} contracts"
    if not intent.clause_types and not intent.words:
        return f"I found {tally.matching:,} {'contract' if tally.matching == 1 else 'contracts'}."
    matching = f"{tally.matching:,}" if tally.matching else "none"
    return f"Of {checked} checked, {matching} {_condition(intent, tally.matching)}."


def _condition(intent: Intent, count: int) -> str:
    """It says just what was checked, so that a reader sees if that is not what was meant."""
    has, is_ = ("has", "is") if count <= 1 else ("have", "are")
    if intent.words:
        lacks = "lacks" if count <= 1 else "lack"
        return f"{lacks if intent.negated else has} the words “{as_text(intent.words)}” in one passage"
    if intent.value and "governing_law" in intent.clause_types:
        return f"{is_} governed by {'a law other than that' if intent.negated else 'the law'} of {intent.value}"
    topic = in_a_row([spoken_type(each) for each in intent.clause_types], "or")
    if intent.value:
        figure = f"{'that is not one ' if intent.negated else ''}{_COMPARED[intent.comparator]} {intent.value}"
        return f"{has} a clause on {topic} with a figure {figure}"
    return f"{has} {'no' if intent.negated else 'a'} clause on {topic}{' that I could find' if intent.negated else ''}"


def _undecided(intent: Intent, tally: Tally) -> str:
    if intent.words and not intent.negated:
        others = f"Could not be decided: {tally.undecided:,}, which may say it in other words."
        return others if tally.undecided else ""
    if not intent.clause_types and not tally.undecided:
        return ""
    names = [*tally.undecided_documents]
    if more := tally.undecided - len(names):
        names.append(f"{more:,} more")
    return f"Could not be decided: {tally.undecided:,} ({in_a_row(names)})." if names else "None was left undecided."


def _left_out(tally: Tally) -> list[str]:
    lines = []
    if tally.amendments_left_out:
        lines.append(
            f"Amendments and orders were left out, as each is only part of a contract: {tally.amendments_left_out:,}."
        )
    if tally.not_in_force:
        lines.append(f"Drafts and superseded contracts were left out: {tally.not_in_force:,}.")
    return lines


def rest_of(tally: Tally, shown: int) -> str:
    if not tally.offset and not tally.next_offset:
        return ""
    if not shown:
        return f"There are only {tally.matching:,}, so none comes after the first {tally.offset:,}."
    these = f"These are {tally.offset + 1:,} to {tally.offset + shown:,} of {tally.matching:,}."
    return f"{these} For more, ask again with the list offset {tally.next_offset}." if tally.next_offset else these
