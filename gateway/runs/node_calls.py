"""Calls the nodes of one pass, and trusts nothing that comes back from outside the gateway."""

import asyncio

from citebus.bus.calling import NotRunningError
from citebus.errors import CitebusError, DeadlineError, UnavailableError
from citebus.kit import Context
from citebus.kit.context import Emit
from citebus.kit.node import subject_of
from citebus.v1.artifacts_pb2 import Answer, Candidates, History
from citebus.v1.node_pb2 import NodeEvent, NodeReply, NodeRequest

from ..artifacts import has_passages
from ..evidence.search_state import SearchState
from ..nodes.retrieval import own_nodes
from ..planning.built_in import built_in_types
from ..planning.plan import Step
from .replies import Relay, check_reply
from .run import Run


def timeout_of(step: Step, run: Run) -> float:
    return step.timeout or step.type.timeout_seconds + _llm_seconds(step, run)


def _llm_seconds(step: Step, run: Run) -> float:
    """The time that the node's service allows its LLM, which is 0 for a node that will call none."""
    if not step.type.uses_llm:
        return 0
    usual = run.facilities.host.settings.llm.timeout_seconds
    return run.facilities.registry.llm_seconds.get(step.type.name.partition(".")[0], usual)


class NodeCalls:
    def __init__(self, run: Run, state: SearchState) -> None:
        self._run = run
        self._state = state
        self._host = run.facilities.host
        self._llm_calls = 0

    async def invoke(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        run = self._run
        run.latest_search = self._state
        request.run.id, request.run.gateway = run.id, self._host.bus.replica
        request.run.generation, request.run.test = run.start.generation, run.start.is_test
        request.run.scope.CopyFrom(self._state.scope)
        if step.type.name in own_nodes.nodes:
            return await self._call_in_gateway(step, request, emit)
        of_mode = [prompt.text for prompt in run.start.prompts if prompt.type in step.type.prompt_types]
        request.instructions[:] = [*step.instructions, *of_mode]
        request.model = step.model
        relay = Relay(emit, is_custom=step.type.name not in built_in_types())
        reply = await self._call_within_budget(step, request, relay)
        await check_reply(reply, step, self._state, self._host.settings.limits)
        await relay.finish(reply)
        return reply

    async def _call_in_gateway(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        node, seconds = own_nodes.nodes[step.type.name], timeout_of(step, self._run)
        try:
            async with asyncio.timeout(seconds):
                return await node.invoke(request, Context(self._host, request, emit), self._state)
        except TimeoutError:
            raise DeadlineError(f"The {step.id} stage took more than {seconds:g} seconds.") from None

    async def _call_within_budget(self, step: Step, request: NodeRequest, relay: Relay) -> NodeReply:
        """One LLM call is counted beforehand, since nodes run side by side, and one that fails reports none."""
        request.llm_calls = self._llm_calls_left_for(step)
        if not request.llm_calls:
            request.without_llm = True
        counted = 1 if _llm_seconds(step, self._run) and not request.without_llm else 0
        self._spend(counted)
        reply = None
        try:
            reply = await self._send(step, request, relay)
            self._spend(reply.llm_calls - counted)
            counted = reply.llm_calls
            return reply
        except NotRunningError as error:
            self._spend(-counted)
            counted = 0
            raise _absent(step) if relay.is_custom else error from None
        finally:
            if counted or relay.is_custom:
                self._note_what_was_read(request, relay.has_spoken or reply is None or _has_own_words(reply))

    def _llm_calls_left_for(self, step: Step) -> int:
        if not step.type.uses_llm or step.without_llm:
            return 0
        start = self._run.start
        left = min(start.llm_calls - self._run.llm_calls, self._state.limits.llm_calls - self._llm_calls)
        if not step.gives(Answer):
            left -= start.reserved_llm_calls
        return max(left, 0)

    def _spend(self, calls: int) -> None:
        self._llm_calls += calls
        self._run.llm_calls += calls

    def _note_what_was_read(self, request: NodeRequest, has_spoken: bool) -> None:
        """An LLM or a custom tool may repeat what it was sent, and so bring it into the run's record."""
        ledger, sent = self._run.ledger, {each.TypeName() for each in request.inputs}
        if History.DESCRIPTOR.full_name in sent:
            self._run.history_was_read = True
        if has_spoken and any(map(has_passages, sent)):
            ledger.sources.update(ledger.found)
            if Candidates.DESCRIPTOR.full_name in sent:
                ledger.sources.update(each.document_id for each in self._state.issued.values())

    async def _send(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        # A node stores nothing, so any call to one can be sent again.
        reply = await self._host.bus.request(
            subject_of(step.type),
            request.SerializeToString(),
            timeout=timeout_of(step, self._run),
            read_only=True,
            on_item=lambda item: emit(NodeEvent.FromString(item)),
        )
        return NodeReply.FromString(reply)


def _has_own_words(reply: NodeReply) -> bool:
    """Candidates are rebuilt by the gateway, so a reply with nothing else can repeat no text."""
    return bool(reply.warnings or reply.skipped) or not all(each.Is(Candidates.DESCRIPTOR) for each in reply.outputs)


def _absent(step: Step) -> CitebusError:
    return UnavailableError(
        f"The tool {step.type.name} is not running with the code that this revision resolved "
        f"({step.type.code_digest[:12]}). Start that code, or take up the new one with `citebus revisions apply`."
    )
