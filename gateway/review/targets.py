"""Finds the documents that a message asks to have scanned, for the node that has decided that it is such a message."""

from pathlib import PurePosixPath

from sqlalchemy import Connection

from citebus.bus.calling import Send
from citebus.catalog import reading
from citebus.formats.names import canonical
from citebus.text.scan_requests import VAGUE
from citebus.text.words import content_terms
from citebus.v1.endpoints_pb2 import ScanTargetRequest
from citebus.v1.flags_pb2 import Documents
from citebus.v1.node_pb2 import Scope

from ..nodes.focus.naming import called, find_named
from ..nodes.focus.rewording import only_names, without_names
from ..runs.lifecycle import Lifecycle

MOST_NAMES_TRIED = 100_000


async def find_to_scan(lifecycle: Lifecycle, body: bytes, _: Send) -> bytes:
    """The scope is the one that the gateway holds for the run, and not one that the node sends."""
    request = ScanTargetRequest.FromString(body)
    run = lifecycle.running(request.run_id)
    if not run.start.may_scan:
        return Documents().SerializeToString()
    found = await run.ledger.read(_named, run.ledger.scope, request.words)
    run.ledger.to_scan.update(found)
    return Documents(ids=found).SerializeToString()


def _named(db: Connection, scope: Scope, target: str) -> list[str]:
    """By its file's name, or as the focus stage finds it. "Check the notice period" names none, and is a question."""
    wanted, names = canonical(target).casefold(), reading.names(db, scope, MOST_NAMES_TRIED)
    paths = {each: PurePosixPath(name.casefold()) for each, name in names.items()}
    if exact := [each for each, path in paths.items() if wanted in (str(path), path.name, path.stem)]:
        return exact
    if VAGUE.issuperset(content_terms(target)):
        # "Scan this" means the documents that the request is narrowed to.
        return list(names) if scope.document_ids else []
    telling = " ".join(word for word in target.split() if not VAGUE.issuperset(content_terms(word)))
    named = find_named(db, scope, target)
    is_only_a_name = VAGUE.issuperset(content_terms(without_names(named))) or only_names(named)
    for found in named.documents if is_only_a_name else [], called(db, scope, telling):
        if len(found) == 1:
            return [found[0].id]
    return []
