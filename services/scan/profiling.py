"""A contract's part of its profile: its clauses, terms and definitions."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass

from citebus.contracts.clause_types import DEFINITION, EFFECTIVE_DATE, PARTIES, known_types
from citebus.contracts.clauses import clause_at
from citebus.errors import UnavailableError
from citebus.kit import Host
from citebus.v1 import profiles_pb2 as pb
from citebus.v1.artifacts_pb2 import Span
from citebus.v1.endpoints_pb2 import RunDocument

from .contract import Contract
from .finding import is_english
from .likeness import Likeness
from .opinions import Models
from .reading import NOT_ENGLISH, read_contract, unreadable_pages
from .terms.row import terms_of

MOST_DEFINITIONS = 500

_EXHIBIT = re.compile(r"(?i)(?:exhibit|schedule|annex|appendix|attachment)\b")
_DEFINES = re.compile(r"[\"“]([^\"“”\n]{2,60})[\"”],?(?: \([^()]{0,60}\))?\s+(?:shall\s+)?(?:means?|refers? to)\b")


@dataclass(frozen=True)
class Profiler:
    host: Host
    likeness: Likeness
    # For scans. A profile takes no second opinion, which would slow down ingestion several times.
    models: Models

    async def profile(self, document: RunDocument) -> pb.Profile:
        if not is_english(document.text):
            return pb.Profile(gap=NOT_ENGLISH)
        contract = (await read_contract(document, known_types(), self.likeness, self.host.embed)).contract
        if contract.unsought:
            raise UnavailableError(next(iter(contract.unsought.values())))
        return await asyncio.to_thread(profile_of, contract)


def profile_of(contract: Contract) -> pb.Profile:
    document, terms = contract.document, terms_of(contract)
    profile = pb.Profile(terms=terms, date=terms.effective_date.value, gap=unreadable_pages(document))
    profile.clauses.extend(sorted(_clauses(contract), key=_likeliest_first))
    for kind, fact in (PARTIES, terms.parties), (EFFECTIVE_DATE, terms.effective_date):
        if fact.value:
            profile.clauses.append(_stretch(document, kind, fact.value, fact.start, fact.end))
    profile.clauses.extend(list(_definitions(contract))[:MOST_DEFINITIONS])
    for each in profile.clauses:
        each.pages.extend(
            page for page in document.pages if page.start < each.clause.end and each.clause.start < page.end
        )
    return profile


def _clauses(contract: Contract) -> Iterator[pb.ProfileClause]:
    findings, exhibits_start = contract.findings, _exhibits_start(contract.document)
    by_standing = {
        pb.STANDING_FOUND: findings.found,
        pb.STANDING_DOUBTFUL: findings.doubtful,
        pb.STANDING_DENIED: findings.denied,
    }
    for standing, by_type in by_standing.items():
        for listed in by_type.values():
            for each in listed:
                yield pb.ProfileClause(
                    clause=each.clause,
                    standing=standing,
                    in_exhibit=each.start >= exhibits_start,
                    sentence=Span(start=each.start, end=each.end),
                )


def _likeliest_first(each: pb.ProfileClause) -> tuple[int, bool, float]:
    """An exhibit is often another contract, with clauses of the same types."""
    return each.standing, each.in_exhibit, -each.clause.confidence


def _exhibits_start(document: RunDocument) -> int:
    """A filed contract may itself be headed "Exhibit 10.1", and its contents may list the exhibits."""
    past_opening = len(document.text) // 5
    previous = ""
    for section in document.sections:
        top = section.path.partition(" > ")[0]
        if top != previous and _EXHIBIT.match(top) and section.start > past_opening:
            return section.start
        previous = top
    return len(document.text)


def _definitions(contract: Contract) -> Iterator[pb.ProfileClause]:
    """The first definition of a term counts."""
    seen = set()
    for sentence in contract.segments.sentences:
        defined = list(_DEFINES.finditer(contract.document.text, sentence.start, sentence.end))
        ends = [*(each.start() for each in defined[1:]), sentence.end]
        for each, end in zip(defined, ends, strict=False):
            if (term := " ".join(each[1].split())) not in seen:
                seen.add(term)
                yield _stretch(contract.document, DEFINITION, term, each.start(), end)


def _stretch(document: RunDocument, kind: str, value: str, start: int, end: int) -> pb.ProfileClause:
    clause = clause_at(document, start, end, end - 1)
    clause.type, clause.value, clause.text, clause.confidence = kind, value, document.text[start:end], 1
    return pb.ProfileClause(clause=clause, standing=pb.STANDING_FOUND, sentence=Span(start=start, end=end))
