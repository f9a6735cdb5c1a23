"""Finds a contract's clauses."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from citebus.errors import CitebusError
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.flags_pb2 import Terms
from citebus.v1.playbooks_pb2 import ClauseType

from . import automatic_renewal, indemnities
from .contract import Contract
from .finding import findings
from .likeness import Embed, Likeness
from .model import Candidate, shipped_model
from .opinions import Opinions
from .second_opinion import reweighed
from .segments import Segments

NOT_ENGLISH = "The contract is not in English, which is the only language that a scan reads."


@dataclass(frozen=True)
class FirstReading:
    """What the clause model and the examples find, which is all that a profile has."""

    contract: Contract
    types: Mapping[str, ClauseType]
    candidates: list[Candidate]

    async def for_rules(self, named: Collection[str], terms: Terms, opinions: Opinions | None) -> Contract:
        """With the second opinion, if its models are there."""
        first, candidates = self.contract, self.candidates
        if opinions:
            candidates = await reweighed(candidates, first.segments, self.types, named, shipped_model(), opinions)
        if automatic_renewal.TYPE in named:
            candidates = candidates + automatic_renewal.candidates(terms, candidates, first.segments)
        found = await asyncio.to_thread(findings, first.document, first.segments, candidates, self.types)
        return replace(first, findings=found)


async def read_contract(
    document: RunDocument, types: Mapping[str, ClauseType], likeness: Likeness, embed: Embed
) -> FirstReading:
    model = await asyncio.to_thread(shipped_model)
    segments = await asyncio.to_thread(Segments, document.text)
    by_example, unsought = [each for each in types.values() if each.examples], {}
    candidates = await asyncio.to_thread(lambda: [*model.candidates(segments), *indemnities.candidates(segments)])
    candidates = [each for each in candidates if each.type in types]
    try:
        candidates += await likeness.candidates(segments, by_example, model.vocabulary, embed)
    except CitebusError as error:
        why = f"The clause types that are defined by examples could not be looked for. {error}"
        unsought = {each.name: why for each in by_example}
    found = await asyncio.to_thread(findings, document, segments, candidates, types)
    return FirstReading(Contract(document, segments, found, model.sureness_of_absence, unsought), types, candidates)


def unreadable_pages(document: RunDocument) -> str:
    numbers = [str(page.number) for page in document.pages if page.unreadable]
    if not numbers:
        return ""
    listed = ", ".join(numbers[:10])
    if len(numbers) > 10:
        listed += f" and {len(numbers) - 10} more"
    return f"{'Pages' if len(numbers) > 1 else 'Page'} {listed} could not be read."
