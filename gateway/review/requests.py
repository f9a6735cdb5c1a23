"""Whether a message has documents scanned, and which."""

from pathlib import PurePosixPath
from typing import NamedTuple

from sqlalchemy import Connection

from citebus.catalog import playbooks, reading
from citebus.contracts.playbooks import DEFAULT
from citebus.errors import InvalidInputError
from citebus.formats.names import canonical
from citebus.text.scan_requests import VAGUE, scan_request
from citebus.text.words import content_terms
from citebus.v1.flags_pb2 import Documents, Flags
from citebus.v1.node_pb2 import STAGE_SCAN, Scope
from citebus.v1.playbooks_pb2 import Playbook
from citebus.v1.query_pb2 import RunOptions

from ..nodes.focus.naming import called, find_named
from ..nodes.focus.rewording import only_names, without_names
from ..planning.compiler import part_of
from ..planning.plan import Plan

MOST_DOCUMENTS = 20
MOST_NAMES_TRIED = 100_000


class Scanning(NamedTuple):
    """What a run that scans starts with."""

    documents: Documents
    playbook: Playbook


def scans(plan: Plan) -> bool:
    return any(step.enabled and step.gives(Flags) for step in plan.values())


def without_scan(plan: Plan) -> Plan:
    return part_of(plan, [name for name, step in plan.items() if step.type.stage != STAGE_SCAN])


def asked_for(db: Connection, message: str, options: RunOptions, scope: Scope) -> Scanning | None:
    request = scan_request(message)
    if options.attachments:
        documents = Documents(ids=dict.fromkeys(scope.document_ids))
    elif request.target:
        documents = Documents(ids=_named(db, scope, request.target, options), named=True)
    else:
        return None
    if len(documents.ids) > MOST_DOCUMENTS:
        raise InvalidInputError(f"A message scans {MOST_DOCUMENTS} documents at most. `citebus scan` takes any number.")
    name = options.playbook or request.playbook or DEFAULT
    return Scanning(documents, playbooks.newest(db, name).playbook) if documents.ids else None


def _named(db: Connection, scope: Scope, target: str, options: RunOptions) -> list[str]:
    """By its file's name, or as the focus stage finds it. "Check the notice period" names none, and is a question."""
    wanted, names = canonical(target).casefold(), reading.names(db, scope, MOST_NAMES_TRIED)
    paths = {each: PurePosixPath(name.casefold()) for each, name in names.items()}
    if exact := [each for each, path in paths.items() if wanted in (str(path), path.name, path.stem)]:
        return exact
    if VAGUE.issuperset(content_terms(target)):
        return list(names) if options.documents else []
    telling = " ".join(word for word in target.split() if not VAGUE.issuperset(content_terms(word)))
    named = find_named(db, scope, target)
    is_only_a_name = VAGUE.issuperset(content_terms(without_names(named))) or only_names(named)
    for found in named.documents if is_only_a_name else [], called(db, scope, telling):
        if len(found) == 1:
            return [found[0].id]
    return []
