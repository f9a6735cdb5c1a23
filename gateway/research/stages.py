"""Calls the stages of a research run, under its rules for LLMs and failures."""

from dataclasses import dataclass, field, replace

from citebus.errors import AuthenticationError, CitebusError, ClientGoneError
from citebus.kit.context import Emit
from citebus.v1.node_pb2 import RECOVERY_FAIL, NodeReply, NodeRequest
from citebus.v1.papers_pb2 import Caveats, Gaps
from citebus.v1.research_settings_pb2 import SynthesisSettings

from ..planning.plan import Step
from ..runs.journal import Journal
from ..runs.node_calls import Calls
from .planning import ResearchPlan


@dataclass
class Stages:
    plan: ResearchPlan
    calls: Calls
    journal: Journal
    _tried: set[str] = field(default_factory=set)

    async def invoke(self, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        is_fallback = step.id in self._tried
        self._tried.add(step.id)
        request.without_llm |= step.gives(Gaps) and not self._synthesis_may_use_llm()
        for packed in request.inputs:
            if packed.Is(Caveats.DESCRIPTOR):
                packed.Pack(Caveats(warnings=self.journal.warnings, partial=self.journal.partial))
        try:
            # A fallback has its type's own time: a timeout that was set to cut the LLM short must not cut it too.
            return await self.calls.invoke(replace(step, timeout=None) if is_fallback else step, request, emit)
        except (AuthenticationError, ClientGoneError):
            raise
        except CitebusError as error:
            if is_fallback:
                return NodeReply(skipped=str(error), partial=True)
            if step.type.recovery != RECOVERY_FAIL:
                raise
            error.args = (f"The {step.id} stage failed. {error}",)
            raise

    def _synthesis_may_use_llm(self) -> bool:
        own = (step.settings.value for step in self.plan.steps.values() if step.takes(SynthesisSettings()))
        return all(SynthesisSettings.FromString(settings).llm_enabled for settings in own)
