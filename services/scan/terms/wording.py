"""Where in a contract its terms stand."""

import re
from collections.abc import Callable, Iterator

from citebus.contracts.dates import FoundDate, dates, shows_day_first
from citebus.contracts.jurisdictions import governing_law, is_among
from citebus.text.passages import page_at
from citebus.v1.flags_pb2 import Fact

from ..contract import Contract
from ..values import words
from .fields import Field, fields

Span = tuple[int, int]

# A clause that is too doubtful to report still counts above this, if it yields a value.
LEAST_CONFIDENCE = 0.2

_NOT_ITS_OWN = words(r"that certain|whereas|(?:original|prior|existing) \w+|previously|for example|\bwas effective")


class Wording:
    def __init__(self, contract: Contract) -> None:
        self.text = contract.segments.text
        self.findings = contract.findings
        self.sentences = [(each.start, each.end) for each in contract.segments.sentences]
        self._pages = contract.document.pages
        self._fields = list(fields(self.text))
        self.law = self.read("governing_law", governing_law)
        self._shown_day_first = shows_day_first(self.text)

    def at(self, span: Span) -> str:
        """On one line."""
        return " ".join(self.text[slice(*span)].split())

    def fact(self, value: object, span: Span, note: str = "") -> Fact:
        start, end = span
        page = page_at(self._pages, start)
        return Fact(value=str(value), note=note, quote=self.text[start:end], start=start, end=end, page=page)

    def day(self, found: FoundDate, span: Span, note: str = "") -> Fact:
        fact = self.fact(found.value, span, note)
        fact.ambiguous = found.ambiguous and self._shown_day_first is None
        return fact

    def dates(self, text: str) -> list[FoundDate]:
        """The order of day and month is the one that the contract shows elsewhere, or else that of its law."""
        if not re.search(r"\d\d", text):
            return []
        day_first = self._shown_day_first
        if day_first is None:
            day_first = bool(self.law.value) and not is_among(self.law.value, ["United States"])
        return list(dates(text, day_first=day_first))

    def own_dates(self, spans: list[Span]) -> list[tuple[Span, FoundDate]]:
        """Without those that the words before them make another agreement's, or an example."""
        found = [(span, each) for span in spans for each in self.dates(self.at(span))]
        return [(span, each) for span, each in found if not _NOT_ITS_OWN.search(each.before)]

    def sentences_of(self, clause_type: str) -> list[Span]:
        """The likeliest first."""
        found = self.findings.found[clause_type]
        doubtful = [each for each in self.findings.doubtful[clause_type] if each.clause.confidence > LEAST_CONFIDENCE]
        return [(each.start, each.end) for each in found or doubtful[:1]]

    def places(self, clause_type: str) -> Iterator[Span]:
        """Each sentence of the type, and then its whole clause."""
        found = self.findings.found[clause_type]
        for each in found:
            yield each.start, each.end
            yield each.clause.start, each.clause.end
        if not found:
            yield from self.sentences_of(clause_type)

    def clause_around(self, span: Span, clause_type: str) -> list[Span]:
        """The sentences of the clause that the span lies in."""
        for each in *self.findings.found[clause_type], *self.findings.doubtful[clause_type]:
            if each.clause.start <= span[0] < each.clause.end:
                return [other for other in self.sentences if each.clause.start <= other[0] < each.clause.end]
        return [span]

    def labelled(self, label: re.Pattern[str]) -> list[Field]:
        return [each for each in self._fields if label.fullmatch(each.label)]

    def read(self, clause_type: str, value_in: Callable[[str], object]) -> Fact:
        for span in self.places(clause_type):
            if value := value_in(self.at(span)):
                return self.fact(value, span)
        return self.unread(clause_type)

    def unread(self, clause_type: str) -> Fact:
        if found := self.findings.found[clause_type]:
            return self.fact("", (found[0].start, found[0].end), "The clause gives no value that could be read.")
        return Fact(note="No such clause was found.")
