"""Turns the documents that a question names into those that are in force."""

from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import links, profile_reading
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.linking import amends_known_contract
from citebus.v1.node_pb2 import Scope

from ...evidence.in_force import left_out
from .naming import COMPARES


def in_force(db: Connection, scope: Scope, named: Sequence[Profiled], question: str) -> list[Profiled]:
    """A contract brings its amendments. A draft or an old edition stays if the question means no other."""
    ids = {each.id for each in named}
    linked = links.of_documents(db, scope, ids)
    ids -= {out for out, in_its_place in left_out(linked, question) if in_its_place in ids}
    kept = [each for each in named if each.id in ids]
    # A comparison that would be left with one side is one of editions. Two corrections may also contradict each other.
    if not kept or (len(kept) == 1 and COMPARES.search(question)):
        kept = [*named]
    lacking = {each.document.id for each in linked if amends_known_contract(each) and each.other.id in ids} - ids
    return kept + profile_reading.by_id(db, scope, lacking) if lacking else kept
