"""What a run tells its client as it goes, kept also for its result and its record."""

import time
from collections.abc import Awaitable, Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache

from prometheus_client import Counter, Histogram

from citebus.formats.names import spoken
from citebus.monitoring import metrics
from citebus.v1 import query_pb2 as pb

# A node may report progress without end.
MOST_EVENTS = 2000
_UNDER_WAY = pb.STAGE_STATE_STARTED, pb.STAGE_STATE_PROGRESS

Send = Callable[[pb.AskResponse], Awaitable[None]]


async def discard(_: pb.AskResponse) -> None:
    """For a run whose events nobody follows."""


@dataclass
class Journal:
    send: Send
    started: float = field(default_factory=time.perf_counter)
    # The number of the step that a deep question has reached.
    step: int = 1
    partial: bool = False
    warnings: list[str] = field(default_factory=list)
    # What a node's last event is to say, by its id.
    notes: dict[str, str] = field(default_factory=dict)
    events: list[pb.StageEvent] = field(default_factory=list)

    @property
    def is_followed(self) -> bool:
        return self.send is not discard

    def warn(self, *warnings: str) -> None:
        """A node that runs in each step would repeat itself."""
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))

    async def stage(self, event: pb.StageEvent) -> None:
        event.step = self.step
        if event.state == pb.STAGE_STATE_FINISHED:
            event.detail = self.notes.pop(event.node, event.detail)
        if event.state != pb.STAGE_STATE_PROGRESS or len(self.events) < MOST_EVENTS:
            self.events.append(event)
        if event.state not in _UNDER_WAY:
            count, seconds = _metrics_of(event.node_type, event.state)
            count.inc()
            if event.state != pb.STAGE_STATE_SKIPPED:
                seconds.observe(event.duration_ms / 1000)
        if self.is_followed:
            await self.send(pb.AskResponse(stage=event))

    async def stop_unfinished(self, why: str) -> None:
        """Ends the stages of this step that were cancelled, so that a client does not show them running for ever."""
        ended = {each.node for each in self.endings if each.step == self.step}
        for event in [each for each in self.events if each.step == self.step and each.node not in ended]:
            if event.state == pb.STAGE_STATE_STARTED:
                last = deepcopy(event)
                last.state, last.detail = pb.STAGE_STATE_FAILED, why
                last.duration_ms = (time.perf_counter() - self.started) * 1000 - event.start_ms
                await self.stage(last)

    @property
    def endings(self) -> list[pb.StageEvent]:
        return endings_of(self.events)


@cache
def _metrics_of(node_type: str, state: "pb.StageState.ValueType") -> tuple[Counter, Histogram]:
    """Finding a metric by its labels takes longer than counting."""
    return metrics.STAGES.labels(node_type, spoken(pb.StageState.Name(state))), metrics.STAGE_SECONDS.labels(node_type)


def endings_of(events: Iterable[pb.StageEvent]) -> list[pb.StageEvent]:
    return [each for each in events if each.state not in _UNDER_WAY]
