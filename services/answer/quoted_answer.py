"""Answers with no LLM, in the documents' own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from citebus.contracts.clause_types import KEY_TERMS, spoken_type
from citebus.contracts.linking import amends_known_contract
from citebus.text.words import content_terms, terms
from citebus.v1 import answering_pb2 as pb
from citebus.v1.artifacts_pb2 import Answer, Citation, Evidence, Focus

from .draft import Draft, as_text, in_a_row, key_sentence, whole
from .list_answer import rest_of
from .prompt import DECLINE
from .standing import as_amended, standing_notes

# A further clause is quoted while the quotes from its document stay within this length.
ENOUGH_CHARACTERS = 1500
MOST_DEFINITIONS = 2
_ASKS_FOR_A_MEANING = set(terms("mean meaning meant define defined definition term agreement contract"))


def missing_documents(focus: Focus) -> list[str]:
    lines = []
    for each in focus.missing:
        if focus.unprofiled:
            lines.append(f"I can't tell yet which document “{as_text(each.words)}” is.")
            continue
        nearest = f" The nearest by name: {in_a_row(each.nearest)}." if each.nearest else ""
        lines.append(f"None of the documents searched is “{as_text(each.words)}”.{nearest}")
    return lines


def not_there(focus: Focus) -> Answer:
    """For a question on nothing but documents that are missing."""
    return Answer(text=" ".join(missing_documents(focus) if focus.unprofiled else [DECLINE, *missing_documents(focus)]))


def looked_in(focus: Focus) -> str:
    """Names what was read, if the question was about certain documents."""
    if not focus.documents:
        return ""
    names = [each.name for each in focus.documents[:5]]
    if more := focus.total - len(names):
        names.append(f"{more:,} more")
    return f"I looked in {in_a_row(names)}."


@dataclass
class Quoter:
    focus: Focus
    lookup: pb.Lookup
    readings: Sequence[pb.Reading]
    most_quotes: int
    _draft: Draft = field(default_factory=Draft)

    def answer(self, evidence: Evidence) -> Answer:
        draft = self._draft
        if len(evidence.findings) > 1:
            self._parts(evidence)
            return draft.answer
        if self.lookup.entries:
            self._documents()
        elif quotes := self._definition_asked_for() or [quote for each in self.readings for quote in each.quotes]:
            if len({quote.document_id for quote in quotes}) == 1:
                draft.lines.append(self._quoted(quotes[: self.most_quotes]))
            else:
                draft.lines += [f"{as_text(quote.document)}: {self._quoted([quote])}" for quote in quotes]
        if draft.answered:
            open_parts = [part for each in self.readings if each.quotes for part in each.unanswered]
            draft.lines += map(_unsaid, dict.fromkeys(open_parts))
        else:
            draft.lines[:1] = [f"{DECLINE} {draft.lines[0] if draft.lines else looked_in(self.focus)}".strip()]
        draft.lines += standing_notes(draft.answer.citations, self.lookup)
        shown = len({entry.document_id for entry in self.lookup.entries})
        draft.lines += filter(None, [*missing_documents(self.focus), rest_of(self.lookup.page, shown)])
        return draft.answer

    def _parts(self, evidence: Evidence) -> None:
        said, unsaid = [], []
        for finding, reading in zip(evidence.findings, self.readings, strict=True):
            if reading.quotes:
                said.append(self._quoted(reading.quotes))
            else:
                unsaid += missing_documents(finding.focus) or [_unsaid(finding.question)]
        self._draft.lines.append(" ".join([*dict.fromkeys(said), *unsaid]) if said else DECLINE)

    def _documents(self) -> None:
        by_document = [list(group) for _, group in groupby(self.lookup.entries, lambda entry: entry.document_id)]
        amendments = {link.document.id for link in self.lookup.links if amends_known_contract(link)}
        is_one_of_several, silent = self.focus.total - len(amendments) > 1 or len(by_document) > 1, []
        is_found_elsewhere = any(entry.verdict == pb.VERDICT_FOUND for entry in self.lookup.entries)
        for entries in by_document:
            name = as_text(entries[0].document)
            lines = self._clauses(entries) if entries[0].verdict else self._fact(entries[0])
            if not lines and entries[0].document_id in amendments:
                continue
            if not lines or (is_one_of_several and is_found_elsewhere and all(map(_is_simply_absent, entries))):
                silent.append(name)
            elif len(lines) > 1:
                self._draft.lines += [f"{name}:", *(f"- {line}" for line in lines)]
            else:
                is_named = is_one_of_several and entries[0].verdict not in (pb.VERDICT_ABSENT, pb.VERDICT_UNSURE)
                self._draft.lines.append(f"{name}: {lines[0]}" if is_named else lines[0])
        if is_one_of_several and not self.focus.total:
            self._draft.lines.append("The question names no contract, so these are only the best matches.")
        if silent and self._draft.lines:
            self._draft.lines.append(f"Nothing on this was found in {in_a_row(silent, 'or')}.")

    def _fact(self, entry: pb.LookupEntry) -> list[str]:
        read = [quote for each in self.readings if each.document_id == entry.document_id for quote in each.quotes]
        # An amendment's words may have been quoted already, with the clause that they change.
        quotes = self._definition_asked_for(entry.document_id) or [each for each in read if not self._draft.has(each)]
        return [self._quoted(quotes[: self.most_quotes])] if quotes else []

    def _clauses(self, entries: Sequence[pb.LookupEntry]) -> list[str]:
        if len(entries) == 1:
            [entry] = entries
            return [self._found(entry) if entry.verdict == pb.VERDICT_FOUND else self._lacks(entry)]
        is_summary = [entry.clause_type for entry in entries] == list(KEY_TERMS)
        lines = []
        for entry in entries:
            label = spoken_type(entry.clause_type).removeprefix("the ").capitalize()
            if entry.verdict == pb.VERDICT_ABSENT:
                lines.append(f"{label}: no clause was found.")
            elif entry.verdict == pb.VERDICT_UNSURE:
                lines.append(f"{label}: I can't tell.{self._may_bear(entry)}")
            elif is_summary:
                lines.append(f"{label}: {as_amended(self._draft, [key_sentence(entry.excerpts[0])], self.lookup)}")
                self._draft.answered = True
            else:
                lines.append(f"{label}: {self._found(entry)}")
        return lines

    def _found(self, entry: pb.LookupEntry) -> str:
        quoted = self._quoted(self._within_length(entry))
        return (
            f"I am not sure that this is a clause on {spoken_type(entry.clause_type)}: {quoted}"
            if entry.is_doubtful
            else quoted
        )

    def _within_length(self, entry: pb.LookupEntry) -> list[Citation]:
        quotes = [whole(entry.excerpts[0])]
        for excerpt in entry.excerpts[1 : self.most_quotes]:
            for quote in whole(excerpt), key_sentence(excerpt):
                if sum(len(each.quote) for each in (*quotes, quote)) <= ENOUGH_CHARACTERS:
                    quotes.append(quote)
                    break
        return quotes

    def _lacks(self, entry: pb.LookupEntry) -> str:
        topic = spoken_type(entry.clause_type)
        if entry.verdict == pb.VERDICT_ABSENT:
            return f"I read {as_text(entry.document)} and found no clause on {topic}.{self._may_bear(entry)}"
        return f"I can't tell whether {as_text(entry.document)} has a clause on {topic}.{self._may_bear(entry)}"

    def _may_bear(self, entry: pb.LookupEntry) -> str:
        said = f" {entry.note}" if entry.note else ""
        if entry.excerpts:
            said += f" This may bear on it: {self._draft.quoted([key_sentence(entry.excerpts[0])])}"
        return said

    def _quoted(self, quotes: Sequence[Citation]) -> str:
        self._draft.answered = True
        return as_amended(self._draft, [*quotes, *self._definitions_used_in(quotes)], self.lookup)

    def _definitions_used_in(self, quotes: Sequence[Citation]) -> list[Citation]:
        """Those of the terms in the answering words, or in the whole quote where none are marked."""
        found = []
        for definition in self.lookup.definitions:
            own = [quote for quote in quotes if quote.document_id == definition.passage.document_id]
            is_quoted = any(
                quote.start < definition.passage.end and definition.passage.start < quote.end for quote in own
            )
            term = re.compile(rf"\b{re.escape(definition.value)}s?\b")
            if not is_quoted and any(term.search(_answering_words(quote)) for quote in own):
                found.append(whole(definition))
        return found[:MOST_DEFINITIONS]

    def _definition_asked_for(self, document_id: str = "") -> list[Citation]:
        """For a question that is nothing but a defined term, as "What does Territory mean?" is."""
        asked = set(content_terms(self.focus.question)) - _ASKS_FOR_A_MEANING
        for definition in self.lookup.definitions:
            is_the_term = asked == set(content_terms(definition.value)) - _ASKS_FOR_A_MEANING
            if asked and is_the_term and document_id in ("", definition.passage.document_id):
                return [whole(definition)]
        return []


def _unsaid(question: str) -> str:
    return f"As for “{as_text(question)}”, the documents don't say."


def _is_simply_absent(entry: pb.LookupEntry) -> bool:
    return entry.verdict == pb.VERDICT_ABSENT and not entry.excerpts


def _answering_words(quote: Citation) -> str:
    marked = quote.answer if quote.HasField("answer") else quote
    return " ".join(quote.quote[marked.start - quote.start : marked.end - quote.start].split())
