"""Prepares a search of a question: its plan under the request's options, and its scope."""

from dataclasses import dataclass, replace

from citebus.catalog import scopes
from citebus.errors import InvalidInputError
from citebus.filtering.parser import parse_stored_filter
from citebus.v1.filter_pb2 import OPERATOR_AND, Filter
from citebus.v1.flags_pb2 import Documents
from citebus.v1.node_pb2 import STAGE_SCAN, Scope
from citebus.v1.settings_pb2 import DenseSettings, EvidenceSettings, RerankSettings, RetrievalSettings

from ..evidence.search_state import SearchState
from ..planning.plan import EVIDENCE, JOIN, Plan
from ..runs.run import Run
from .requests import Beginning


@dataclass(frozen=True)
class Searches:
    start: Beginning
    run: Run

    async def prepare(self, capability: str = "") -> tuple[Plan, SearchState]:
        """A capability names one of the pipeline's other retrieval tools."""
        start = self.start
        plan = self._overridden(start.snapshot.plan(start.pipeline, capability))
        if start.answering:
            plan = _scanning_only_with_documents(plan)
        scope = await self._scope(start.snapshot.retrieval(start.pipeline, capability))
        top_k = EvidenceSettings.FromString(plan[EVIDENCE].settings.value).top_k if EVIDENCE in plan else 0
        return plan, SearchState(self.run.ledger, scope, start.pipeline.limits, top_k, start.options, start.answering)

    def _overridden(self, plan: Plan) -> Plan:
        options = self.start.options
        overrides = {
            "top_k": EvidenceSettings(top_k=options.top_k),
            "dense_threshold": DenseSettings(threshold=options.dense_threshold),
            "rerank_threshold": RerankSettings(threshold=options.rerank_threshold),
        }
        for field, _ in options.ListFields():
            if settings := overrides.get(field.name):
                if not any(step.enabled and step.takes(settings) for step in plan.values()):
                    self.run.journal.warn(
                        f"The request's {field.name} is ignored: the stage that it is for does not run."
                    )
                plan = {name: step.overridden(settings) for name, step in plan.items()}
        return plan

    async def _scope(self, tool: RetrievalSettings) -> Scope:
        """A tool's own scope is for the knowledge base. Its names keep out no attachment."""
        start, scope = self.start, Scope()
        scope.CopyFrom(start.scope)
        if start.options.attachments:
            return scope
        if for_review := self.run.ledger.caller.for_review:
            scope.connection_ids[:] = [each for each in start.scope.connection_ids if each not in for_review]
        if tool.connections or tool.documents:
            scope = await self.run.ledger.catalog.read(scopes.confine, scope, tool.connections, tool.documents)
            if start.attachments:
                scope.connection_ids.append(start.options.conversation_id)
                scope.document_ids.extend(start.attachments if tool.documents else ())
        if tool.filter.strip():
            try:
                stored = parse_stored_filter(tool.filter)
            except InvalidInputError as error:
                warning = f"The pipeline's filter was ignored. {error}"
                self.run.journal.warn(warning)
                self.run.journal.notes[JOIN] = warning
            else:
                both = Filter(operator=OPERATOR_AND, operands=[scope.filter, stored])
                scope.filter.CopyFrom(both if scope.HasField("filter") else stored)
        return scope


def _scanning_only_with_documents(plan: Plan) -> Plan:
    """Most questions scan nothing, and their events should not list the scan's stages."""
    documents = Documents.DESCRIPTOR.full_name
    return {
        name: replace(step, only_with=documents) if step.type.stage == STAGE_SCAN else step
        for name, step in plan.items()
    }
