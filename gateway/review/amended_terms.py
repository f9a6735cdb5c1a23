"""Brings a contract's row in the register up to date with its amendments."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import amendments, profile_reading, scans, scopes
from citebus.catalog.amendments import Amended
from citebus.contracts.quantities import durations
from citebus.contracts.renewals import NONE
from citebus.text.passages import page_at
from citebus.v1.flags_pb2 import Fact, Terms
from citebus.v1.links_pb2 import Link
from citebus.v1.node_pb2 import Scope

_COLUMNS = "expiry", "renewal_term", "notice_period", "governing_law"
_EXTENDS = re.compile(r"(?i)\b(?:term|agreement|contract|lease)\b[^.;]{0,80}\b(?:is|be)(?: hereby)? extended\b")


def amend(db: Connection, scope: Scope, terms: Terms, amending: Sequence[Link]) -> None:
    """The amendments come in the order of their dates. Each names the clauses of the contract as it first stood."""
    original = Terms()
    original.CopyFrom(terms)
    for link in amending:
        changes, stated = amendments.of_links(db, scope, [link]), _terms_of(db, scope, link.document.id)
        before = {column: getattr(terms, column).value for column in _COLUMNS}
        for column in _COLUMNS:
            own, new = getattr(original, column), getattr(stated, column)
            touching = [each for each in changes if each.touches(own.start, own.end)]
            is_elsewhere = not touching and any(each.covers(new.start, new.end) for each in changes)
            if touching:
                _apply(terms, column, stated, touching, before)
            elif not is_elsewhere and _stands_by_itself(column, stated):
                _take(terms, column, stated, link)
        _note_extension(terms, stated, link)


def _terms_of(db: Connection, scope: Scope, document_id: str) -> Terms:
    scanned = scans.one_for_each_document(db, scopes.of_documents(scope, [document_id]))
    if scanned and not scanned[0].outdated:
        return scanned[0].terms
    return profile_reading.terms(db, scope, document_id)


def _is_usable(column: str, new: Fact) -> bool:
    """An expiry with a note was counted from the amendment's date, and not from the contract's."""
    return bool(new.value) and not (column == "expiry" and new.note)


def _stands_by_itself(column: str, stated: Terms) -> bool:
    """Of words that name no clause. An amendment may also have a term and a law of its own."""
    new = getattr(stated, column)
    if column == "governing_law" or not _is_usable(column, new) or "this amendment shall" in new.quote.lower():
        return False
    return column != "renewal_term" or stated.renews_automatically or new.value == NONE


def _apply(terms: Terms, column: str, stated: Terms, touching: Sequence[Amended], before: dict[str, str]) -> None:
    new, change = getattr(stated, column), touching[-1]
    periods = [str(each.value) for each in durations(change.words)]
    # As in: "30 days" is replaced by "90 days". The clause's other values stay.
    swaps_one_period = len(periods) == 2 and ":" not in change.words and periods[0] in before.values()
    if swaps_one_period and before[column] != periods[0]:
        return
    if swaps_one_period:
        _set(terms, column, periods[1], change, f"As amended by {change.link.document.name}.")
    elif _is_usable(column, new) and any(each.covers(new.start, new.end) for each in touching):
        _take(terms, column, stated, change.link)
    else:
        _set(
            terms,
            column,
            "",
            change,
            f"Its clause is amended by {change.link.document.name}, in words that could not be read.",
        )


def _take(terms: Terms, column: str, stated: Terms, link: Link) -> None:
    fact: Fact = getattr(terms, column)
    fact.CopyFrom(getattr(stated, column))
    fact.document, fact.connection = link.document.name, link.document.connection
    fact.note = f"As amended by {link.document.name}. {fact.note}".strip()
    if column == "renewal_term":
        terms.renews_automatically, terms.renews_repeatedly = stated.renews_automatically, stated.renews_repeatedly
        terms.renewal_lengths[:] = stated.renewal_lengths
    if column == "notice_period":
        terms.notice_day = stated.notice_day


def _set(terms: Terms, column: str, value: str, change: Amended, note: str) -> None:
    (start, end), source = change.span, change.link.document
    fact = Fact(
        value=value, note=note, quote=change.words, start=start, end=end, page=page_at(change.text.pages, start)
    )
    fact.document, fact.connection = source.name, source.connection
    getattr(terms, column).CopyFrom(fact)
    if column == "renewal_term":
        terms.ClearField("renewal_lengths")
    if column == "notice_period" and not value:
        terms.ClearField("notice_day")


def _note_extension(terms: Terms, stated: Terms, link: Link) -> None:
    """An extension that gives no last day leaves the expiry open."""
    if terms.expiry.document == link.document.name:
        return
    for fact in stated.expiry, stated.renewal_term:
        if _EXTENDS.search(" ".join(fact.quote.split())) and not stated.renews_automatically:
            terms.expiry.CopyFrom(fact)
            terms.expiry.value, terms.expiry.note = "", f"The term is extended by {link.document.name}."
            terms.expiry.document, terms.expiry.connection = link.document.name, link.document.connection
