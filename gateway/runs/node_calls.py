"""Calls the nodes of one pass, and trusts nothing that comes back from outside the gateway."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from citebus.bus.calling import NotRunningError
from citebus.errors import CitebusError, DeadlineError, UnavailableError
from citebus.kit import Context, Host
from citebus.kit.context import Emit
from citebus.kit.node import subject_of
from citebus.v1.artifacts_pb2 import Answer, Candidates, History
from citebus.v1.definitions_pb2 import Prompt
from citebus.v1.node_pb2 import NodeEvent, NodeReply, NodeRequest, Run

from ..evidence.search_state import SearchState
from ..nodes.retrieval import own_nodes
from ..planning.built_in import built_in_types
from ..planning.plan import Plan, Step
from ..planning.registry import Registry
from .replies import Relay, check

SHORTEST_WATCHDOG, LONGEST_WATCHDOG = 300, 3600


@dataclass
class RunContext:
    """What all passes of a run share."""

    host: Host
    registry: Registry
    run: Run
    # The mode's.
    prompts: Sequence[Prompt]
    most_llm_calls: int
    # Calls that the other nodes must leave for the answer.
    reserved: int
    llm_calls: int = 0
    # An LLM or a custom tool was sent the history, and so may repeat it.
    history_was_read: bool = False
    # Of the pass whose node was called last.
    state: SearchState | None = None

    @property
    def spare_llm_calls(self) -> int:
        return self.most_llm_calls - self.llm_calls - self.reserved


@dataclass
class Calls:
    context: RunContext
    state: SearchState
    _llm_calls: int = field(default=0, init=False)

    def watchdog(self, plan: Plan) -> float:
        """The timeouts along the longest path."""
        ends: dict[str, float] = {}
        for name, step in plan.items():
            start = max((ends[edge.source] for edge in step.incoming), default=0)
            ends[name] = start + self._timeout(step) * step.enabled
        planned = min(max(*ends.values(), SHORTEST_WATCHDOG), LONGEST_WATCHDOG)
        return min(planned, self.state.limits.seconds or planned)

    def _timeout(self, step: Step) -> float:
        return step.timeout or step.type.timeout_seconds + self._llm_seconds(step)

    def _llm_seconds(self, step: Step) -> float:
        """0 for a node that will call none."""
        usual = self.context.host.settings.llm.timeout_seconds
        return step.type.uses_llm * self.context.registry.llm_seconds.get(step.type.name.partition(".")[0], usual)

    async def invoke(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        context = self.context
        context.state = self.state
        request.run.CopyFrom(context.run)
        request.run.scope.CopyFrom(self.state.scope)
        if node := own_nodes.nodes.get(step.type.name):
            try:
                async with asyncio.timeout(self._timeout(step)):
                    return await node.invoke(request, Context(context.host, request, emit), self.state)
            except TimeoutError:
                raise DeadlineError(f"The {step.id} stage took more than {self._timeout(step):g} seconds.") from None
        of_mode = (prompt.text for prompt in context.prompts if prompt.type in step.type.prompt_types)
        request.instructions[:], request.model = [*step.instructions, *of_mode], step.model
        relay = Relay(emit, is_custom=step.type.name not in built_in_types())
        reply = await self._counted(step, request, relay)
        await check(reply, step, self.state, context.host.settings.limits.question_characters)
        await relay.finish(reply)
        return reply

    async def _counted(self, step: Step, request: NodeRequest, relay: Relay) -> NodeReply:
        """A call is set aside first, since nodes run side by side, and one that fails can't say how many it made."""
        context = self.context
        left = min(context.most_llm_calls - context.llm_calls, self.state.limits.llm_calls - self._llm_calls)
        request.llm_calls = max(left - (0 if step.gives(Answer) else context.reserved), 0) * step.type.uses_llm
        request.without_llm |= not request.llm_calls
        set_aside = int(bool(self._llm_seconds(step)) and not request.without_llm)
        self._spend(set_aside)
        reply = None
        try:
            reply = await self._send(step, request, relay)
            self._spend(reply.llm_calls - set_aside)
            return reply
        except NotRunningError as error:
            self._spend(-set_aside)
            raise _absent(step) if relay.is_custom else error from None
        finally:
            if set_aside or relay.is_custom:
                self._note_sources(request, relay.has_spoken or reply is None or _has_own_words(reply))

    def _note_sources(self, request: NodeRequest, has_spoken: bool) -> None:
        """An LLM or a custom tool may repeat what it was sent, and so bring it into the run's record."""
        self.context.history_was_read |= any(each.Is(History.DESCRIPTOR) for each in request.inputs)
        if has_spoken and any(each.Is(Candidates.DESCRIPTOR) for each in request.inputs):
            self.state.ledger.sources.update(each.document_id for each in self.state.issued.values())

    def _spend(self, calls: int) -> None:
        self._llm_calls += calls
        self.context.llm_calls += calls

    async def _send(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        # A node stores nothing, so any call to one can be sent again.
        reply = await self.context.host.bus.request(
            subject_of(step.type),
            request.SerializeToString(),
            timeout=self._timeout(step),
            read_only=True,
            on_item=lambda item: emit(NodeEvent.FromString(item)),
        )
        return NodeReply.FromString(reply)


def _has_own_words(reply: NodeReply) -> bool:
    return bool(reply.warnings or reply.skipped) or not all(each.Is(Candidates.DESCRIPTOR) for each in reply.outputs)


def _absent(step: Step) -> CitebusError:
    return UnavailableError(
        f"The tool {step.type.name} is not running with the code that this revision resolved "
        f"({step.type.code_digest[:12]}). Start that code, or take up the new one with `citebus revisions apply`."
    )
