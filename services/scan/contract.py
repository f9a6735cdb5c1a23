"""A contract, as far as a scan has read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from citebus.contracts.clauses import clause_at
from citebus.v1.endpoints_pb2 import RunDocument

from .finding import Finding, Findings
from .segments import Segments


@dataclass(frozen=True)
class Contract:
    document: RunDocument
    segments: Segments
    findings: Findings
    sureness_of_absence: Mapping[str, float]
    # Why a type could not be looked for, by type.
    unsought: Mapping[str, str] = field(default_factory=dict)

    def paragraphs(self) -> list[Finding]:
        """The whole text, as clauses of no type."""
        sentences, found, index = self.segments.sentences, [], 0
        while index < len(sentences):
            last = self.segments.clause(index)[-1]
            start, end = sentences[index].start, sentences[last].end
            clause = clause_at(self.document, start, end, end - 1)
            clause.text, clause.confidence = self.segments.text[start:end], 1
            found.append(Finding(clause, start, end))
            index = last + 1
        return found

    def sentences_in(self, finding: Finding) -> list[Finding]:
        """The same clause once for each of its sentences."""
        clause = finding.clause
        within = (each for each in self.segments.sentences if clause.start <= each.start < clause.end)
        return [Finding(clause, each.start, each.end) for each in within]

    def words_of(self, finding: Finding) -> str:
        """Its sentence, on one line."""
        return " ".join(self.segments.text[finding.start : finding.end].split())
