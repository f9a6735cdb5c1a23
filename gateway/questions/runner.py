"""Takes a question through a pipeline: the one path for every client."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from citebus.bus.calling import Send
from citebus.catalog import Catalog, reading
from citebus.catalog.keys import Caller, require
from citebus.catalog.tables import new_ordered_id
from citebus.errors import CitebusError, InvalidInputError, NotFoundError
from citebus.kit import Host
from citebus.monitoring import telemetry
from citebus.runtime.times import timestamp
from citebus.v1.artifacts_pb2 import Answer
from citebus.v1.endpoints_pb2 import RunDocumentRequest
from citebus.v1.history_pb2 import RunDetails, StoredRun
from citebus.v1.node_pb2 import Run
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.query_pb2 import AskResponse, AskResult, RunInfo, RunOptions

from ..authoring.drafts import Author
from ..authoring.snapshots import Snapshots
from ..evidence.ledger import CHARACTERS_PER_TOKEN, Ledger
from ..planning.built_in import DEFAULT
from ..planning.expansion import is_research
from ..planning.registry import Registry
from ..runs.journal import Journal
from ..runs.node_calls import RunContext
from ..runs.recorder import Recorder
from . import requests
from .orchestrator import Orchestrator
from .passes import Passes


class Runner:
    def __init__(self, host: Host, catalog: Catalog, registry: Registry, recorder: Recorder) -> None:
        self.snapshots = Snapshots(host.settings.pipeline.enabled_stages)
        self._host = host
        self._catalog = catalog
        self._registry = registry
        self._recorder = recorder
        # The runs whose nodes may read documents.
        self.running: dict[str, RunContext] = {}

    async def run(
        self,
        question: str,
        options: RunOptions,
        caller: Caller,
        send: Callable[[AskResponse], Awaitable[None]],
        *,
        search: bool,
    ) -> AskResult:
        """A search, and a mode that only retrieves, give hits in place of an answer."""
        passes = await self._begin(question, options, caller, Journal(send), search)
        orchestrator, run_id = Orchestrator(passes), passes.context.run.id
        evidence_only = search or passes.start.mode.policy == "retrieve"
        is_turn, answer, error = bool(options.conversation_id) and not search, None, "The gateway failed."
        self.running[run_id] = passes.context
        try:
            answer = await orchestrator.run(evidence_only=evidence_only)
            if answer is None and not evidence_only:
                raise InvalidInputError("No stage of the pipeline that writes an answer is switched on.")
            error = ""
        except (CitebusError, asyncio.CancelledError) as failure:
            error = str(failure) if isinstance(failure, CitebusError) else "It was cancelled."
            raise
        finally:
            del self.running[run_id]
            record = _record(passes, orchestrator, answer or Answer(), error)
            inherited = passes.start.history_sources if passes.context.history_was_read else set()
            self._recorder.store(caller.principal_id, record, passes.ledger.sources | inherited, is_turn=is_turn)
        # The next question may go to another replica, and needs this turn.
        await self._recorder.settle(only_if_behind=not is_turn)
        return AskResult(
            answer=record.answer,
            answered=record.answered,
            citations=record.citations,
            warnings=record.warnings,
            partial=record.partial,
            trace_id=record.trace_id,
            stages=passes.journal.endings,
            run=record.info,
            final_prompt=answer.final_prompt if answer and passes.context.run.test else None,
            hits=passes.ledger.frozen.values() if evidence_only else (),
            scans=orchestrator.flags.scans,
            focus=orchestrator.focus,
            tally=orchestrator.tally,
        )

    async def _begin(
        self, question: str, options: RunOptions, caller: Caller, journal: Journal, search: bool
    ) -> Passes:
        requests.check(question, options, self._host.settings.limits)
        if options.draft:
            require(caller, ROLE_ADMIN, "run a draft")
        author = Author(caller.actor, self._registry.types, self._host.settings)
        start = await self._catalog.read(requests.begin, question, options, caller, self.snapshots, author, not search)
        if is_research(start.pipeline, start.snapshot.types):
            raise InvalidInputError(f"The pipeline {start.pipeline.name!r} writes reports. Use `citebus research`.")
        test, mode = options.test or options.draft, start.mode
        run = Run(id=new_ordered_id(), gateway=self._host.bus.replica, generation=start.generation, test=test)
        reserved = int(not search and mode.policy != "retrieve")
        prompts = start.snapshot.prompts(mode)
        context = RunContext(self._host, self._registry, run, prompts, mode.budget.llm_calls, reserved)
        ledger = Ledger(
            self._catalog, caller, start.scope, options.conversation_id, mode.budget.evidence_tokens or None
        )
        ledger.to_scan = start.scanning.documents.ids if start.scanning else ()
        return Passes(start, context, ledger, journal)

    async def read_for_node(self, body: bytes, _: Send) -> bytes:
        """A node's request for a document. The scope is the one kept here, not one that the node sends."""
        request = RunDocumentRequest.FromString(body)
        context = self.running.get(request.run_id)
        if not (context and (state := context.state)):
            raise NotFoundError("There is no such document.")
        scope = state.ledger.scope if request.document_id in state.ledger.to_scan else state.scope
        document = await state.ledger.read(reading.read_text, scope, request.document_id)
        state.ledger.sources.add(request.document_id)
        return document.SerializeToString()


def _record(passes: Passes, orchestrator: Orchestrator, answer: Answer, error: str) -> StoredRun:
    start, ledger, journal = passes.start, passes.ledger, passes.journal
    info = RunInfo(
        id=passes.context.run.id,
        revision=start.snapshot.revision.info.number,
        draft=start.options.draft,
        layout=start.snapshot.layout if start.pipeline.name == DEFAULT else "",
        pipeline=start.pipeline.name,
        mode=start.mode.name,
        conversation_id=start.options.conversation_id,
        steps=len(orchestrator.steps),
        llm_calls=passes.context.llm_calls,
        evidence_tokens=ledger.characters // CHARACTERS_PER_TOKEN,
        budget_spent=orchestrator.budget_spent,
    )
    details = RunDetails(
        events=journal.events,
        evidence=ledger.evidence,
        dropped=ledger.named_drops,
        steps=orchestrator.steps,
        final_prompt=answer.final_prompt,
    )
    return StoredRun(
        info=info,
        created_at=timestamp(time.time()),
        question=start.question,
        answer=answer.text,
        answered=answer.answered,
        citations=answer.citations,
        warnings=journal.warnings,
        partial=journal.partial,
        error=error,
        trace_id=telemetry.trace_id(),
        details=details,
        focus=orchestrator.focus,
        tally=orchestrator.tally,
    )
