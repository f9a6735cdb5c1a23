"""Checks what a node hands back, before another node or the client sees it."""

import math
from dataclasses import dataclass

from citebus.errors import InvalidInputError
from citebus.kit.context import Emit
from citebus.v1.artifacts_pb2 import Answer, Candidates, Matches, Queries
from citebus.v1.flags_pb2 import Flags
from citebus.v1.node_pb2 import NodeEvent, NodeReply

from ..evidence.search_state import SearchState
from ..planning.plan import Step
from ..review.storing import keep


async def check(reply: NodeReply, step: Step, state: SearchState, longest_query: int) -> None:
    for output in () if reply.skipped else reply.outputs:
        if output.Unpack(queries := Queries()):
            if _cut(queries, most := state.limits.query_variants, longest_query):
                reply.warnings.append(f"The {step.id} stage made more queries than the pipeline's limit of {most}.")
            output.Pack(queries)
        elif output.Unpack(matches := Matches()):
            if not all(math.isfinite(match.score) for ranking in matches.rankings for match in ranking.matches):
                raise InvalidInputError(f"The {step.id} stage gave a score that is not a finite number.")
        elif output.Unpack(candidates := Candidates()):
            candidates, forged = await state.rebuild(candidates, step.id, step.type)
            output.Pack(candidates)
            if forged:
                reply.warnings.append(f"References that the {step.id} stage may not add were dropped: {forged}.")
        elif output.Unpack(flags := Flags()):
            output.Pack(await keep(flags, state.ledger))
        elif output.Unpack(answer := Answer()):
            answer, refused = state.ledger.verify(answer)
            output.Pack(answer)
            if refused:
                reply.warnings.append(f"Citations that did not match the evidence were removed: {refused}.")


def _cut(queries: Queries, most: int, longest: int) -> bool:
    """Says whether there were too many."""
    queries.restated, too_many = queries.restated[:longest], False
    for leg in queries.semantic, queries.keyword:
        variants = list(dict.fromkeys(query[:longest] for query in leg if query.strip()))
        leg[:] = variants[:most]
        too_many |= len(variants) > most
    return too_many


@dataclass
class Relay:
    """Passes a node's events on. A custom tool's text waits at its first bracket, which could open a false marker."""

    emit: Emit
    is_custom: bool
    has_spoken: bool = False
    _written: str = ""
    _passed: str = ""

    async def __call__(self, event: NodeEvent) -> None:
        self.has_spoken = True
        if self.is_custom and event.HasField("token"):
            self._written += event.token
            await self._pass(self._written.partition("[")[0].rstrip())
        else:
            await self.emit(event)

    async def finish(self, checked: NodeReply) -> None:
        for output in checked.outputs:
            if self._written and output.Unpack(answer := Answer()):
                await self._pass(answer.text)

    async def _pass(self, text: str) -> None:
        if text.startswith(self._passed) and (fresh := text[len(self._passed) :]):
            self._passed = text
            await self.emit(NodeEvent(token=fresh))
