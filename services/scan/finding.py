"""From the candidates of both finders to a contract's clauses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from citebus.contracts.clauses import clause_at
from citebus.contracts.patterns import wording_in
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.flags_pb2 import Clause
from citebus.v1.playbooks_pb2 import ClauseType

from .essentials import lacks_essentials
from .model import Candidate
from .negation import OPPOSITES, contradicts, denies
from .segments import Segments
from .values import value_of

# The confidence at which a clause is reported. Just under even odds, a find costs less than a miss.
FOUND = 0.4
# Examples find fewer of a type's clauses, so their best balance lies lower.
FOUND_BY_EXAMPLE = 0.25
MOST_OF_A_TYPE = 5
# A short sentence seldom says two things. When it is surely of one type, another takes more than even odds.
SHORT, SURE, FOUND_BESIDE = 180, 0.8, 0.55
# English contracts have about 25% of these, and those in other languages under 3%.
LEAST_ENGLISH = 0.06
_ENGLISH = re.compile(r"(?i)\b(?:the|and|shall|this|that|with|any|by|be|or|to|for|may|not|its|which|from|are|you)\b")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]{2,}")


@dataclass(frozen=True)
class Finding:
    clause: Clause
    # The sentence that made it one, which may be a denial.
    start: int
    end: int
    entailment: float | None = None
    # The spans of its other sentences that may be of the type.
    further: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Findings:
    """By type, the most confident first."""

    found: dict[str, list[Finding]]
    # Under the confidence to be reported.
    doubtful: dict[str, list[Finding]]
    denied: dict[str, list[Finding]]


def is_english(text: str) -> bool:
    sample = "".join(text[start : start + 2000] for start in range(0, len(text), max(len(text) // 20, 2000)))
    return len(_ENGLISH.findall(sample)) >= max(LEAST_ENGLISH * len(_WORD.findall(sample)), 1)


def _with_headings(
    document: RunDocument, segments: Segments, candidates: list[Candidate], types: Mapping[str, ClauseType]
) -> list[Candidate]:
    """A contract with a section headed "Indemnification" has that clause, however unlike the examples it is worded."""

    def is_headed(candidate: Candidate) -> bool:
        sentence = segments.sentences[candidate.sentence]
        headings = f"{clause_at(document, sentence.start, sentence.end, sentence.end - 1).section} {sentence.caption}"
        return wording_in(headings, types[candidate.type].wording) is not None

    lifted = []
    for name in (name for name, each in types.items() if each.examples and each.wording):
        own = sorted((each for each in candidates if each.type == name), key=lambda each: -each.confidence)
        if own and own[0].confidence < FOUND_BY_EXAMPLE and (best := next(filter(is_headed, own), None)):
            lifted.append(replace(best, confidence=FOUND))
    return candidates + lifted


def findings(
    document: RunDocument, segments: Segments, candidates: Iterable[Candidate], types: Mapping[str, ClauseType]
) -> Findings:
    result = Findings(defaultdict(list), defaultdict(list), defaultdict(list))

    def add(candidate: Candidate, to: dict[str, list[Finding]]) -> None:
        around, own = segments.clause(candidate.sentence), segments.sentences[candidate.sentence]
        start, end = segments.sentences[around[0]].start, segments.sentences[around[-1]].end
        others = to[candidate.type]
        if lacks_essentials(candidate.type, segments.text[start:end]):
            return
        beside = [*others, *result.found[candidate.type]] if to is result.doubtful else others
        holding = next((each for each in beside if each.clause.start <= own.start < each.clause.end), None)
        if holding and holding.start != own.start and candidate.confidence >= FOUND / 2:
            holding.further.append((own.start, own.end))
        elif not holding and len(others) < MOST_OF_A_TYPE:
            clause = clause_at(document, start, end, own.end - 1)
            clause.type, clause.text, clause.confidence = candidate.type, segments.text[start:end], candidate.confidence
            texts = [segments.sentence(candidate.sentence), clause.text]
            clause.value = value_of(candidate.type, types[candidate.type].value, texts)
            others.append(Finding(clause, own.start, own.end, candidate.entailment))

    settled: set[int] = set()
    candidates = _with_headings(document, segments, list(candidates), types)
    for candidate in sorted(candidates, key=lambda each: -each.confidence):
        sentence, examples = segments.sentence(candidate.sentence), types[candidate.type].examples
        if candidate.confidence < FOUND / 4:
            break
        least = FOUND_BY_EXAMPLE if examples else FOUND_BESIDE if candidate.sentence in settled else FOUND
        is_found = candidate.confidence >= least
        if candidate.confidence >= SURE and len(sentence) < SHORT and not examples:
            settled.add(candidate.sentence)
        if not (contradicts(sentence, examples) if examples else denies(candidate.type, sentence)):
            add(candidate, result.found if is_found else result.doubtful)
            continue
        add(candidate, result.denied)
        if candidate.type in OPPOSITES:
            add(
                replace(candidate, type=OPPOSITES[candidate.type], confidence=max(candidate.confidence, FOUND)),
                result.found,
            )
    return result
