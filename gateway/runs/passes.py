"""A pass is one execution of one plan. Most runs make one pass, and a deep question makes one for each step."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from google.protobuf.message import Message

from citebus.errors import DeadlineError

from ..evidence.search_state import SearchState
from ..planning.plan import Plan, Step
from .executor import Execution, Gather, LateInputs
from .journal import Journal
from .node_calls import NodeCalls, timeout_of
from .run import Run

SHORTEST_WATCHDOG, LONGEST_WATCHDOG = 300, 3600


@dataclass(frozen=True)
class Pass:
    plan: Plan
    inputs: Sequence[Message]
    state: SearchState
    late_inputs: LateInputs = field(default_factory=dict)
    gather: Gather | None = None
    # The time limit, when it is not the one that `time_limit` gives.
    seconds: float | None = None


async def execute(run: Run, planned: Pass, journal: Journal | None = None) -> Execution:
    """Runs a pass under a watchdog. Its events go to the run's journal, unless another is given."""
    calls, tracer = NodeCalls(run, planned.state), run.facilities.host.bus.tracer
    execution = Execution(planned.plan, calls.invoke, journal or run.journal, tracer, planned.gather)
    seconds = planned.seconds or time_limit(run, planned.plan, planned.state)
    try:
        async with asyncio.timeout(seconds):
            await execution.run(planned.inputs, planned.late_inputs)
    except TimeoutError:
        raise DeadlineError(f"The run was stopped after {seconds:g} seconds, which is its limit.") from None
    return execution


def time_limit(run: Run, plan: Plan, state: SearchState) -> float:
    return watchdog_seconds(plan, lambda step: timeout_of(step, run), state.limits.seconds)


def watchdog_seconds(plan: Plan, timeout: Callable[[Step], float], pipeline_limit: float) -> float:
    """The sum of the timeouts along the longest path. A pipeline's limit of 0 means that it has none."""
    ends: dict[str, float] = {}
    for name, step in plan.items():
        ends[name] = max((ends[edge.source] for edge in step.incoming), default=0)
        if step.enabled:
            ends[name] += timeout(step)
    planned = min(max(*ends.values(), SHORTEST_WATCHDOG), LONGEST_WATCHDOG)
    return min(planned, pipeline_limit or planned)
