"""Runs a plan. It knows no node by name: all that it needs is in their declarations."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from google.protobuf import any_pb2
from google.protobuf.message import Message
from opentelemetry import trace
from opentelemetry.trace import Tracer

from citebus.bus.transport import BusDownError
from citebus.errors import AuthenticationError, CitebusError, ClientGoneError, UnavailableError
from citebus.kit.context import Emit
from citebus.monitoring import telemetry
from citebus.runtime.tasks import together
from citebus.v1 import query_pb2 as pb
from citebus.v1.artifacts_pb2 import Answer, Evidence, Route
from citebus.v1.node_pb2 import (
    RECOVERY_SKIP,
    RECOVERY_WITHOUT_LLM,
    RECOVERY_WITHOUT_LLM_THEN_SKIP,
    NodeEvent,
    NodeReply,
    NodeRequest,
)

from ..planning.plan import Plan, Step
from .journal import Journal
from .previews import preview_of

M = TypeVar("M", bound=Message)
# Calls the step's node, within its timeout.
Invoke = Callable[[Step, NodeRequest, Emit], Awaitable[NodeReply]]
# Takes the evidence stage's output, and gives what the nodes after it get.
Gather = Callable[[Evidence, "Execution"], Awaitable[Evidence]]
# Inputs of the run that are made only when a node needs them, by their type.
LateInputs = Mapping[type[Message], Callable[["Execution"], Awaitable[Message]]]

# No recovery helps when the caller has lost its key, or has left.
_ENDS_THE_RUN = AuthenticationError, ClientGoneError


@dataclass
class _Outcome:
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    # False on a branch that was not taken. A node that is off, or failed, still passes the run on.
    reached: bool = False
    branch: str = ""
    outputs: list[any_pb2.Any] = field(default_factory=list)
    error: CitebusError | None = None
    started: float = 0
    has_streamed: bool = False


class Execution:
    def __init__(
        self, plan: Plan, invoke: Invoke, journal: Journal, tracer: Tracer, gather: Gather | None = None
    ) -> None:
        self._plan = plan
        self._invoke = invoke
        self._journal = journal
        self._gather = gather
        self._tracer = tracer
        self._outcomes = {name: _Outcome() for name in plan}
        # The outputs again: by their type, and then by their step.
        self._made: dict[str, dict[str, list[any_pb2.Any]]] = {}
        self._inputs: list[any_pb2.Any] = []
        self._late_inputs: LateInputs = {}

    async def run(self, inputs: Iterable[Message], late_inputs: LateInputs) -> None:
        self._inputs = [_packed(artifact) for artifact in inputs]
        self._late_inputs = late_inputs
        await together(self._take(step) for step in self._plan.values())

    def last(self, kind: type[M]) -> M | None:
        """The run's final artifact of a type."""
        found = self._nearest(kind.DESCRIPTOR.full_name, self._plan)
        return kind.FromString(found[-1].value) if found else None

    def every(self, kind: type[M]) -> list[M]:
        """The artifacts of a type that any node made."""
        outputs = [artifact for outcome in self._outcomes.values() for artifact in outcome.outputs]
        return [kind.FromString(each.value) for each in _of_type(kind.DESCRIPTOR.full_name, outputs)]

    def _nearest(self, kind: str, among: Container[str]) -> list[any_pb2.Any]:
        """From the producers that no later one has built on, or else from the run's inputs."""
        made = {name: found for name, found in self._made.get(kind, {}).items() if name in among}
        built_on = {ancestor for name in made for ancestor in self._plan[name].ancestors}
        nearest = [artifact for name in self._plan if name in made and name not in built_on for artifact in made[name]]
        return nearest or _of_type(kind, self._inputs)

    async def _take(self, step: Step) -> None:
        outcome = self._outcomes[step.id]
        for edge in step.incoming:
            await self._outcomes[edge.source].ended.wait()
        sources = [(self._outcomes[edge.source], edge.branch) for edge in step.incoming if not edge.only_waits]
        outcome.started = time.perf_counter()
        outcome.reached = not sources or any(each.reached and branch in ("", each.branch) for each, branch in sources)
        if step.only_with and not self._nearest(step.only_with, step.ancestors):
            # In a row of nodes the run goes on past it. Beside a routing node's other branches it must not.
            after_router = any(self._plan[edge.source].type.branches for edge in step.incoming)
            outcome.reached = outcome.reached and not after_router
        elif not outcome.reached:
            await self._report(step, pb.STAGE_STATE_SKIPPED, "Its branch was not taken.")
        elif not step.enabled:
            await self._report(step, pb.STAGE_STATE_SKIPPED, "It is switched off.")
        else:
            with telemetry.span(self._tracer, step.id, {telemetry.NODE_TYPE: step.type.name}):
                await self._report(step, pb.STAGE_STATE_STARTED)
                await self._run(step, outcome)
            for output in _of_type(Evidence.DESCRIPTOR.full_name, outcome.outputs):
                if self._gather:
                    output.Pack(await self._gather(Evidence.FromString(output.value), self))
        routes = [Route.FromString(each.value).branch for each in _of_type(Route.DESCRIPTOR.full_name, outcome.outputs)]
        outcome.branch = next(iter([*routes, *step.type.branches]), "")
        outcome.ended.set()

    async def _run(self, step: Step, outcome: _Outcome) -> None:
        async def emit(event: NodeEvent) -> None:
            if not event.HasField("token"):
                await self._report(step, pb.STAGE_STATE_PROGRESS, event.progress)
            elif step.gives(Answer):
                outcome.has_streamed = True
                await self._journal.send(pb.AskResponse(token=event.token))

        try:
            request = await self._request(step)
            try:
                reply = await self._invoke(step, request, emit)
            except BusDownError:
                raise
            except CitebusError as error:
                outcome.error = error
                reply = await self._recover(step, request, emit, error)
        except CitebusError as error:
            await self._report(step, pb.STAGE_STATE_FAILED, str(error))
            raise
        self._journal.warn(*reply.warnings)
        if reply.partial or outcome.error:
            self._journal.partial = True
        if reply.skipped:
            if reply.partial:
                self._journal.warn(f"The {step.id} stage was skipped. {reply.skipped}")
            await self._report(step, pb.STAGE_STATE_SKIPPED, reply.skipped, reply.replica)
            return
        outcome.outputs = [output for output in reply.outputs if output.TypeName() in step.type.gives]
        for output in outcome.outputs:
            self._made.setdefault(output.TypeName(), {}).setdefault(step.id, []).append(output)
        state = pb.STAGE_STATE_RECOVERED if outcome.error else pb.STAGE_STATE_FINISHED
        await self._report(step, state, str(outcome.error or ""), reply.replica)

    async def _request(self, step: Step) -> NodeRequest:
        request = NodeRequest(settings=step.settings)
        available = [(need, await self._available(need.type, step)) for need in step.type.needs]
        has_alternative = any(found for need, found in available if need.alternative)
        for need, found in available:
            if not found and (not need.optional or (need.alternative and not has_alternative)):
                errors = (each.error for name, each in self._outcomes.items() if name in step.ancestors)
                causes = " ".join(str(error) for error in errors if error)
                raise UnavailableError(f"The {step.id} stage has nothing to work on. {causes}".strip())
            request.inputs.extend(found if need.many else found[-1:])
        return request

    async def _available(self, kind: str, step: Step) -> list[any_pb2.Any]:
        if found := self._nearest(kind, step.ancestors):
            return found
        for message, make in self._late_inputs.items():
            if message.DESCRIPTOR.full_name == kind:
                return [_packed(await make(self))]
        return []

    async def _recover(self, step: Step, request: NodeRequest, emit: Emit, error: CitebusError) -> NodeReply:
        """Follows the recovery that the node's type declares."""
        recovery = step.type.recovery
        # Text that has reached the client can't be taken back.
        if isinstance(error, _ENDS_THE_RUN) or self._outcomes[step.id].has_streamed:
            raise error
        if recovery == RECOVERY_SKIP:
            return NodeReply(warnings=[f"The {step.id} stage was left out. {error}"])
        if recovery not in (RECOVERY_WITHOUT_LLM, RECOVERY_WITHOUT_LLM_THEN_SKIP):
            if not step.type.name.startswith("gateway."):
                error.args = (f"The {step.id} stage failed. {error}",)
            raise error
        try:
            # It gets its type's own time, since a timeout that was set to cut the LLM short must not cut this too.
            reply = await self._invoke(replace(step, timeout=None, without_llm=True), request, emit)
        except CitebusError as second_error:
            if recovery == RECOVERY_WITHOUT_LLM or isinstance(second_error, _ENDS_THE_RUN):
                raise
            reply = NodeReply(skipped=str(second_error), partial=True)
        reply.warnings.insert(0, f"The {step.id} stage ran again with no LLM. {error}")
        return reply

    async def _report(self, step: Step, state: "pb.StageState.ValueType", detail: str = "", replica: str = "") -> None:
        outcome = self._outcomes[step.id]
        preview = preview_of(outcome.outputs)
        event = pb.StageEvent(
            node=step.id,
            node_type=step.type.name,
            service=step.type.name.partition(".")[0],
            replica=replica,
            state=state,
            start_ms=(outcome.started - self._journal.started) * 1000,
            duration_ms=(time.perf_counter() - outcome.started) * 1000,
            counts=preview.counts,
            preview=preview.text,
            detail=detail,
            uses_llm=step.type.uses_llm,
        )
        if state == pb.STAGE_STATE_RECOVERED:
            trace.get_current_span().set_attribute(telemetry.NODE_RECOVERED, True)
        await self._journal.stage(event)


def _packed(artifact: Message) -> any_pb2.Any:
    packed = any_pb2.Any()
    packed.Pack(artifact)
    return packed


def _of_type(kind: str, artifacts: Iterable[any_pb2.Any]) -> list[any_pb2.Any]:
    return [artifact for artifact in artifacts if artifact.TypeName() == kind]
