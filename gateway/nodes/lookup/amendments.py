"""Adds to a look-up what amendments have changed, and which of its documents are not in force."""

from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import amendments, links, profile_reading, reading
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.linking import amends_known_contract
from citebus.text.words import content_terms, terms
from citebus.v1 import answering_pb2 as pb
from citebus.v1.artifacts_pb2 import Passage, Span
from citebus.v1.node_pb2 import Scope

from .excerpts import excerpt_at

MOST_AMENDMENTS = 20
OPENING_CHARACTERS = 300
_AMENDING = set(terms("amend amendment addendum addenda variation varied"))
_BESIDE_AMENDING = set(terms("agreement contract document lease ever many often time list show exist made sign"))


def asks_for_amendments(question: str) -> bool:
    """Whether there are any, and not how a contract may be amended."""
    words = set(content_terms(question))
    is_about_a_right = {"can", "may", "must", "how"} & set(question.lower().split()) and "many" not in question.lower()
    return bool(words & _AMENDING) and words <= _AMENDING | _BESIDE_AMENDING and not is_about_a_right


def openings(db: Connection, scope: Scope, documents: Sequence[Profiled]) -> pb.Lookup:
    """The words by which each amendment says what it amends."""
    found = pb.Lookup(asks_for_amendments=True, links=links.of_documents(db, scope, [each.id for each in documents]))
    for link in filter(amends_known_contract, found.links):
        for amendment in profile_reading.by_id(db, scope, [link.document.id]):
            text = reading.version_text(db, amendment.version_id)
            span = link.words.start, link.words.end or min(len(text.text), OPENING_CHARACTERS)
            excerpt = excerpt_at(db, amendment, text, span)
            found.amendments.add(document_id=link.other.id, excerpt=excerpt, date=link.document.date)
    return found


def add_amendments(db: Connection, scope: Scope, found: pb.Lookup, passages: Sequence[Passage]) -> None:
    ids = {each.document_id for each in passages} | {each.document_id for each in found.entries}
    found.links.extend(links.of_documents(db, scope, ids))
    _drop_repeated_entries(found)
    changes = amendments.of_links(db, scope, [each for each in found.links if each.other.id in ids])
    for change in changes:
        own = [each for each in passages if each.document_id == change.link.other.id]
        if len(found.amendments) < MOST_AMENDMENTS and any(change.touches(each.start, each.end) for each in own):
            found.amendments.add(
                document_id=change.link.other.id,
                targets=[Span(start=start, end=end) for start, end in change.targets],
                excerpt=excerpt_at(db, change.amendment, change.text, change.span),
                date=change.link.document.date,
            )


def _drop_repeated_entries(found: pb.Lookup) -> None:
    """An amendment's clause is an answer of its own only where the contract has none of its type."""
    amended = {each.document.id: each.other.id for each in found.links if amends_known_contract(each)}
    verdicts = {(each.document_id, each.clause_type): each.verdict for each in found.entries}

    def adds_something(entry: pb.LookupEntry) -> bool:
        of_contract = verdicts.get((amended.get(entry.document_id, ""), entry.clause_type))
        return not of_contract or (entry.verdict == pb.VERDICT_FOUND and of_contract != pb.VERDICT_FOUND)

    for position in reversed(range(len(found.entries))):
        if not adds_something(found.entries[position]):
            del found.entries[position]
