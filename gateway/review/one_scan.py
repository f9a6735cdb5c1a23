"""A run of the scan stage alone, on one document."""

from copy import deepcopy
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import playbooks, reading, scans
from citebus.catalog.keys import Caller, require
from citebus.contracts.playbook_file import checked_playbook
from citebus.contracts.playbooks import DEFAULT
from citebus.errors import InvalidInputError, SetupError
from citebus.settings import Settings
from citebus.v1.flags_pb2 import Documents, Flags, Scan
from citebus.v1.node_pb2 import RECOVERY_FAIL, Scope
from citebus.v1.options_pb2 import ROLE_EDITOR
from citebus.v1.playbooks_pb2 import Playbook
from citebus.v1.query_pb2 import RunInfo, RunOptions
from citebus.v1.scan_pb2 import ScanDocumentRequest, ScanDocumentsRequest
from citebus.v1.settings_pb2 import PipelineLimits

from ..evidence.scope import scope_for
from ..evidence.search_state import SearchState
from ..nodes.waiting import INGEST
from ..planning.built_in import SCAN, built_in_types
from ..planning.plan import Edge, Plan, Step
from ..runs.executor import Execution
from ..runs.passes import Pass
from ..runs.run import Run, RunStart

KIND = "scan"
LONGEST_PARTY = 600
# Keeps a trial's flags apart from those of the stored playbook with the same name. No stored name has brackets.
NOT_STORED = " (not stored)"


@dataclass(frozen=True)
class OneScan:
    caller: Caller
    playbook: Playbook
    document_id: str
    # The conversation that the document is attached to, if it is an attachment.
    conversation_id: str = ""
    # None keeps the side of the document's earlier scans.
    party: str | None = None

    @property
    def start(self) -> RunStart:
        connection_ids = [self.conversation_id] if self.conversation_id else self.caller.scope.connection_ids
        return RunStart(
            caller=self.caller,
            question=f"Scan a document with the playbook {self.playbook.name}",
            info=RunInfo(kind=KIND, conversation_id=self.conversation_id, steps=1),
            scope=Scope(connection_ids=connection_ids, document_ids=[self.document_id]),
            llm_calls=sum(1 for rule in self.playbook.rules if rule.check.condition),
        )

    async def plan(self, run: Run) -> Pass:
        run.ledger.to_scan.add(self.document_id)
        run.ledger.party = self.party
        state = SearchState(run.ledger, run.start.scope, PipelineLimits(llm_calls=run.start.llm_calls), 0)
        return Pass(_plan(), [Documents(ids=[self.document_id]), self.playbook], state)

    async def finish(self, run: Run, execution: Execution) -> Scan:
        flags = execution.last(Flags) or Flags()
        scan = await run.ledger.read(scans.find, run.start.scope, flags.scans[0].id)
        run.outcome.answer = f"It scanned {scan.document}. Flags: {len(scan.flags)}."
        return scan


def prepare_one(db: Connection, request: ScanDocumentRequest, caller: Caller, settings: Settings) -> OneScan:
    playbook = playbook_for(db, request, caller, settings)
    scope = scope_for(db, caller, request.conversation_id)
    document = reading.find_document(db, scope, request.name, request.connection)
    return OneScan(caller, playbook, document.id, request.conversation_id, party_in(request))


def party_in(request: ScanDocumentRequest | ScanDocumentsRequest | RunOptions) -> str | None:
    if len(request.party) > LONGEST_PARTY:
        raise InvalidInputError(f"A party's name can have {LONGEST_PARTY} characters at most.")
    return " ".join(request.party.split()) if request.HasField("party") else None


def playbook_for(
    db: Connection, request: ScanDocumentRequest | ScanDocumentsRequest, caller: Caller, settings: Settings
) -> Playbook:
    """Also checks that the caller may scan in that way."""
    if not settings.pipeline.enabled_stages.get("scan", True):
        raise SetupError("Scanning is switched off (CITEBUS_PIPELINE__ENABLED_STAGES).")
    if not request.playbook_source:
        return playbooks.newest(db, request.playbook or DEFAULT).playbook
    require(caller, ROLE_EDITOR, "scan with a playbook that is not stored")
    playbook = checked_playbook(request.playbook_source, settings.limits)
    playbook.name += NOT_STORED
    return playbook


def _plan() -> Plan:
    review = deepcopy(built_in_types()[SCAN])
    review.recovery = RECOVERY_FAIL
    after_ingest = Step("scan", review, incoming=(Edge("ingest", "scan"),), ancestors=frozenset(["ingest"]))
    return {"ingest": Step("ingest", INGEST), "scan": after_ingest}
