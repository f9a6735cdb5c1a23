"""Works out which document belongs with which, and how. Where two would fit, it names neither."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from citebus.v1 import links_pb2 as pb

# As the clients and the command line name them.
RELATIONS = {
    "amends": pb.RELATION_AMENDS,
    "draft-of": pb.RELATION_DRAFT_OF,
    "replaced-by": pb.RELATION_REPLACED_BY,
    "order-under": pb.RELATION_ORDER_UNDER,
    "stands-alone": pb.RELATION_STANDS_ALONE,
    "automatic": pb.RELATION_UNSPECIFIED,
}


@dataclass(frozen=True)
class Member:
    document: pb.LinkedDocument
    kinship: pb.Kinship


def links_among(members: Sequence[Member], corrections: Sequence[pb.Link]) -> list[pb.Link]:
    """An editor's correction takes the place of what a document says of itself."""
    corrected = {each.document.id: each.relation for each in corrections}
    families = defaultdict(list)
    for member in members:
        if corrected.get(member.document.id, pb.RELATION_STANDS_ALONE) == pb.RELATION_STANDS_ALONE:
            families[member.kinship.family].append(member)
    links = [*corrections]
    for family in families.values():
        found = (_link(each, family) for each in family if each.document.id not in corrected)
        links += filter(None, found)
    return sorted(links, key=lambda each: (each.document.date, _numbers(each.document.name), each.document.name))


def is_out_of_force(link: pb.Link) -> bool:
    """An edition whose day has not come replaces nothing yet."""
    if link.relation == pb.RELATION_REPLACED_BY:
        return link.HasField("other") and link.other.date <= str(date.today())
    return link.relation == pb.RELATION_DRAFT_OF


def amends_known_contract(link: pb.Link) -> bool:
    return link.relation == pb.RELATION_AMENDS and link.HasField("other")


def described(link: pb.Link) -> str:
    """As a sentence."""
    name, other = link.document.name, link.other.name
    if link.relation == pb.RELATION_AMENDS:
        return f"{name} amends {other or 'a contract that was not found'}."
    if link.relation == pb.RELATION_ORDER_UNDER:
        return f"{name} is an order under {other or 'a contract that was not found'}."
    if link.relation == pb.RELATION_DRAFT_OF:
        return f"{name} is an unsigned draft of {other}." if other else f"{name} is an unsigned draft."
    if link.relation == pb.RELATION_REPLACED_BY and link.other.date > str(date.today()):
        return f"{name} will be superseded by {other} on {link.other.date}."
    if link.relation == pb.RELATION_REPLACED_BY:
        return f"{name} is superseded by {other or 'a document that was not found'}."
    return f"{name} stands alone."


def _numbers(name: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,6}", name)]


def _link(member: Member, family: Sequence[Member]) -> pb.Link | None:
    others = [each for each in family if each is not member and each.kinship.role != pb.RELATION_DRAFT_OF]
    if member.kinship.role in (pb.RELATION_AMENDS, pb.RELATION_ORDER_UNDER):
        return _made(member, member.kinship.role, _amended(member.kinship, others), member)
    if member.kinship.role == pb.RELATION_DRAFT_OF:
        return _made(member, pb.RELATION_DRAFT_OF, _signed_copy(member.kinship, others), member)
    if later := _next_edition(member, others):
        return _made(member, pb.RELATION_REPLACED_BY, later, later)
    return None


def _made(member: Member, relation: "pb.Relation.ValueType", other: Member | None, speaker: Member) -> pb.Link:
    link = pb.Link(document=member.document, relation=relation, other=other.document if other else None)
    if speaker.kinship.words.quote:
        link.words.CopyFrom(speaker.kinship.words)
        link.words.document_id = speaker.document.id
    return link


def _amended(amendment: pb.Kinship, others: Sequence[Member]) -> Member | None:
    """Of an amendment or an order. A contract of another date than those that it names is another contract."""
    contracts = [each for each in others if each.kinship.role not in (pb.RELATION_AMENDS, amendment.role)]
    fitting = [each for each in contracts if each.kinship.date in amendment.named_dates]
    if len(fitting) != 1:
        undated = [each for each in contracts if not (each.kinship.date and amendment.named_dates)]
        fitting = [each for each in fitting or undated if set(each.kinship.title_words) <= set(amendment.title_words)]
    return fitting[0] if len(fitting) == 1 else None


def _signed_copy(draft: pb.Kinship, others: Sequence[Member]) -> Member | None:
    """A contract that is older than the draft is not its signed copy."""
    fitting = [each for each in others if each.kinship.title_words == draft.title_words]
    fitting = [each for each in fitting if not each.kinship.date or each.kinship.date >= draft.date]
    return fitting[0] if len(fitting) == 1 else None


def _next_edition(member: Member, others: Sequence[Member]) -> Member | None:
    later = [
        each
        for each in others
        if each.kinship.role == pb.RELATION_REPLACED_BY
        and each.kinship.title_words == member.kinship.title_words
        and "" < member.kinship.date < each.kinship.date
        and _place(each.document) == _place(member.document)
    ]
    return min(later, key=lambda each: (each.kinship.date, each.document.name), default=None)


def _place(document: pb.LinkedDocument) -> tuple[str, str]:
    """Two offices may each have a policy of one title. Folders that differ only by a year are one place."""
    return document.connection, re.sub(r"[\d/]", "", str(PurePosixPath(document.name).parent).strip("."))
