"""Takes a question through a pipeline: the one path for every client."""

import asyncio
import secrets
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from citebus.bus.calling import Send
from citebus.catalog import Catalog, generations, reading, scopes
from citebus.errors import DeadlineError, InvalidInputError, NotFoundError, past_limit
from citebus.kit import Context, Host
from citebus.kit.context import Emit
from citebus.v1.artifacts_pb2 import Queries, Question
from citebus.v1.endpoints_pb2 import RunDocumentRequest
from citebus.v1.node_pb2 import NodeEvent, NodeReply, NodeRequest, Run, Scope
from citebus.v1.query_pb2 import RunOptions
from citebus.v1.settings_pb2 import EvidenceSettings

from . import pipelines
from .compiler import EVIDENCE, UnknownNodeTypeError, compile_pipeline, for_search
from .executor import Execution, Observer
from .filter_parser import parse_filter
from .ledger import Ledger
from .plan import Plan, Step
from .registry import Registry
from .retrieval import own_nodes


@dataclass(frozen=True)
class Finished:
    execution: Execution
    ledger: Ledger


class Runner:
    def __init__(self, host: Host, catalog: Catalog, registry: Registry) -> None:
        self.pipelines = pipelines.built_in()
        self._host = host
        self._catalog = catalog
        self._registry = registry
        self._scopes: dict[str, Scope] = {}

    async def run(self, text: str, options: RunOptions, scope: Scope, observer: Observer, *, search: bool) -> Finished:
        self._check(text, options)
        plan = await self._plan(options)
        plan = for_search(plan) if search else plan
        run = await self._catalog.read(self._begin, scope, options)
        if options.filter.strip():
            run.scope.filter.CopyFrom(parse_filter(options.filter, self._host.settings.limits))
        top_k = EvidenceSettings.FromString(plan[EVIDENCE].settings.value).top_k if EVIDENCE in plan else 0
        ledger = Ledger(self._catalog, run.scope, top_k)
        execution = Execution(plan, partial(self._invoke, run, ledger), observer, self._host.bus.tracer)
        self._scopes[run.id] = run.scope
        try:
            await execution.run([Question(text=text), Queries(semantic=[text], keyword=[text])])
        finally:
            del self._scopes[run.id]
        if not ledger.issued and not await self._catalog.read(reading.any_ready, run.scope):
            execution.warnings.append("There are no documents to search yet. Add some with `citebus ingest PATH`.")
        return Finished(execution, ledger)

    async def read_for_node(self, body: bytes, _: Send) -> bytes:
        """A node's request for a document. The scope is the one kept here, not one that the node sends."""
        request = RunDocumentRequest.FromString(body)
        scope = self._scopes.get(request.run_id, Scope())
        return (await self._catalog.read(reading.read_text, scope, request.document_id)).SerializeToString()

    def _check(self, text: str, options: RunOptions) -> None:
        limits = self._host.settings.limits
        if len(text) > limits.question_characters:
            raise past_limit("The question", limits.question_characters, "characters", "question_characters")
        if not any(character.isalnum() for character in text):
            raise InvalidInputError("The question is empty: it has no words.")
        if options.HasField("top_k") and not options.top_k:
            raise InvalidInputError("top_k must be at least 1.")
        if options.top_k > limits.top_k:
            raise past_limit("top_k", limits.top_k, "passages", "top_k")

    async def _plan(self, options: RunOptions) -> Plan:
        name = options.pipeline or pipelines.DEFAULT
        if name not in self.pipelines:
            raise NotFoundError(f"There is no pipeline named {name!r}. There are: {', '.join(self.pipelines)}.")
        pipeline = self.pipelines[name]
        if options.top_k:
            pipeline = pipeline.model_copy(update={"evidence": pipeline.evidence | {"top_k": options.top_k}})
        try:
            return compile_pipeline(pipeline, self._registry.types, self._host.settings)
        except UnknownNodeTypeError:
            await self._registry.roll_call()
            return compile_pipeline(pipeline, self._registry.types, self._host.settings)

    def _begin(self, db: Connection, scope: Scope, options: RunOptions) -> Run:
        return Run(
            id=secrets.token_hex(16),
            gateway=self._host.bus.replica,
            scope=scopes.narrow(db, scope, options.connections, options.documents),
            generation=generations.active(db),
        )

    async def _invoke(self, run: Run, ledger: Ledger, step: Step, request: NodeRequest, emit: Emit) -> NodeReply:
        request.run.CopyFrom(run)
        if node := own_nodes.nodes.get(step.type.name):
            try:
                async with asyncio.timeout(step.timeout):
                    return await node.invoke(request, Context(self._host, request, emit), ledger)
            except TimeoutError:
                raise DeadlineError(f"The {step.id} stage took more than {step.timeout:g} seconds.") from None
        # A node stores nothing, so any call to one can be sent again.
        reply = await self._host.bus.request(
            step.type.name,
            request.SerializeToString(),
            timeout=step.timeout,
            read_only=True,
            on_item=lambda item: emit(NodeEvent.FromString(item)),
        )
        return NodeReply.FromString(reply)
