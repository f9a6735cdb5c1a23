"""What the linked amendments change in their contracts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from citebus.catalog import profile_reading, reading, scopes
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.amendments import NumberedClauses, Span, changes, may_be_a_change, only_deletes
from citebus.contracts.clause_types import known_types
from citebus.contracts.linking import amends_known_contract
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.links_pb2 import Link
from citebus.v1.node_pb2 import Scope
from citebus.v1.profiles_pb2 import STANDING_FOUND


@dataclass(frozen=True)
class Amended:
    """One change to a contract."""

    link: Link
    amendment: Profiled
    text: RunDocument
    # Where the change stands in the amendment, and what it changes in the contract.
    span: Span
    targets: list[Span]

    def touches(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self.targets)

    def covers(self, start: int, end: int) -> bool:
        """Of a stretch of the amendment."""
        return self.span[0] < end and start < self.span[1]

    @property
    def words(self) -> str:
        return self.text.text[slice(*self.span)]

    @property
    def only_deletes(self) -> bool:
        return only_deletes(self.words)


def of_links(db: Connection, scope: Scope, links: Iterable[Link]) -> list[Amended]:
    """The latest comes first."""
    found: list[Amended] = []
    for link in filter(amends_known_contract, links):
        pair = {each.id: each for each in profile_reading.by_id(db, scope, [link.document.id, link.other.id])}
        if len(pair) < 2:
            continue
        amendment = pair[link.document.id]
        text = reading.version_text(db, amendment.version_id)
        clauses = NumberedClauses(reading.version_text(db, pair[link.other.id].version_id).text)
        own = []
        for change in changes(text.text):
            targets = [span for number in change.numbers if (span := clauses.span_of(number))]
            if targets:
                own.append(Amended(link, amendment, text, change.span, targets))
        for span, targets in _by_type(db, scope, link):
            if not any(each.covers(*span) for each in own):
                own.append(Amended(link, amendment, text, span, targets))
        found[:0] = own
    return found


def _by_type(db: Connection, scope: Scope, link: Link) -> Iterator[tuple[Span, list[Span]]]:
    """A change that names no clause is made to the contract's clause of its own type."""
    of_both = scopes.of_documents(scope, [link.document.id, link.other.id])
    stored = profile_reading.clauses(db, of_both, known_types())
    for kind in known_types():
        own, amended = (
            [each for each in stored.get((document.id, kind), []) if each.standing == STANDING_FOUND]
            for document in (link.document, link.other)
        )
        if own and amended and may_be_a_change(own[0].clause.text):
            yield (
                (own[0].clause.start, own[0].clause.end),
                [(each.sentence.start, each.sentence.end) for each in amended],
            )
