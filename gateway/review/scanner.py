"""Runs the scan stage alone, on one document, with the executor that runs every pipeline."""

from collections.abc import Awaitable, Callable
from copy import deepcopy

from sqlalchemy import Connection

from citebus.catalog import Catalog, playbooks, reading, scans
from citebus.catalog.keys import Caller, require
from citebus.catalog.tables import new_ordered_id
from citebus.contracts.playbook_file import checked_playbook
from citebus.contracts.playbooks import DEFAULT
from citebus.errors import SetupError
from citebus.kit import Host
from citebus.v1.flags_pb2 import Documents, Flags, Scan
from citebus.v1.node_pb2 import RECOVERY_FAIL, Run, Scope
from citebus.v1.options_pb2 import ROLE_EDITOR
from citebus.v1.query_pb2 import AskResponse
from citebus.v1.scan_pb2 import ScanDocumentRequest
from citebus.v1.settings_pb2 import PipelineLimits

from ..evidence.ledger import Ledger
from ..evidence.scope import scope_for
from ..evidence.search_state import SearchState
from ..nodes.waiting import INGEST
from ..planning.built_in import SCAN, built_in_types
from ..planning.plan import Edge, Plan, Step
from ..planning.registry import Registry
from ..runs.executor import Execution
from ..runs.journal import Journal
from ..runs.node_calls import Calls, RunContext
from .requests import Scanning

# Keeps a trial's flags apart from those of the stored playbook with the same name. No stored name has brackets.
NOT_STORED = " (not stored)"


class Scanner:
    def __init__(self, host: Host, catalog: Catalog, registry: Registry, running: dict[str, RunContext]) -> None:
        self._host = host
        self._catalog = catalog
        self._registry = registry
        self._running = running

    async def scan(
        self, request: ScanDocumentRequest, caller: Caller, send: Callable[[AskResponse], Awaitable[None]]
    ) -> Scan:
        if not self._host.settings.pipeline.enabled_stages.get("scan", True):
            raise SetupError("Scanning is switched off (CITEBUS_PIPELINE__ENABLED_STAGES).")
        scope, scanning = await self._catalog.read(self._begin, request, caller)
        llm_calls = sum(bool(rule.check.condition) for rule in scanning.playbook.rules)
        run = Run(id=new_ordered_id(), gateway=self._host.bus.replica)
        context = self._running[run.id] = RunContext(self._host, self._registry, run, (), llm_calls, 0)
        ledger = Ledger(self._catalog, caller, scope, request.conversation_id, None, scanning.documents.ids)
        calls = Calls(context, SearchState(ledger, scope, PipelineLimits(llm_calls=llm_calls), 0))
        execution = Execution(_plan(), calls.invoke, Journal(send), self._host.bus.tracer)
        try:
            await execution.run(scanning)
        finally:
            del self._running[run.id]
        return await ledger.read(scans.find, scope, (execution.last(Flags) or Flags()).scans[0].id)

    def _begin(self, db: Connection, request: ScanDocumentRequest, caller: Caller) -> tuple[Scope, Scanning]:
        if request.playbook_source:
            require(caller, ROLE_EDITOR, "scan with a playbook that is not stored")
            playbook = checked_playbook(request.playbook_source, self._host.settings.limits)
            playbook.name += NOT_STORED
        else:
            playbook = playbooks.newest(db, request.playbook or DEFAULT).playbook
        scope = scope_for(db, caller, request.conversation_id)
        ids = [reading.find_document(db, scope, request.name, request.connection).id]
        return Scope(connection_ids=scope.connection_ids, document_ids=ids), Scanning(Documents(ids=ids), playbook)


def _plan() -> Plan:
    review = deepcopy(built_in_types()[SCAN])
    review.recovery = RECOVERY_FAIL
    after_ingest = Step("scan", review, incoming=(Edge("ingest", "scan"),), ancestors=frozenset(["ingest"]))
    return {"ingest": Step("ingest", INGEST), "scan": after_ingest}
