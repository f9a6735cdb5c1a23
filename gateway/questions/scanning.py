"""What a question starts with when it has documents scanned."""

from citebus.catalog import playbooks
from citebus.contracts.playbooks import DEFAULT
from citebus.errors import InvalidInputError
from citebus.v1.flags_pb2 import Documents
from citebus.v1.playbooks_pb2 import Playbook

from ..runs.executor import Execution
from ..runs.run import Run
from .requests import Beginning

MOST_DOCUMENTS = 20


def attachments_to_scan(start: Beginning, run: Run) -> list[Documents]:
    """The message's own attachments, as an input of the run, or nothing."""
    if not (start.may_scan and start.options.attachments):
        return []
    documents = Documents(ids=dict.fromkeys(start.scope.document_ids))
    _check_count(documents)
    run.ledger.to_scan.update(documents.ids)
    return [documents]


async def playbook_to_scan_with(start: Beginning, run: Run, execution: Execution) -> Playbook:
    """The one that the request names, or else the one that the message names."""
    documents = execution.last(Documents) or Documents()
    _check_count(documents)
    name = start.options.playbook or documents.playbook or DEFAULT
    return (await run.facilities.catalog.read(playbooks.newest, name)).playbook


def _check_count(documents: Documents) -> None:
    if len(documents.ids) > MOST_DOCUMENTS:
        raise InvalidInputError(f"A message scans {MOST_DOCUMENTS} documents at most. `citebus scan` takes more.")
