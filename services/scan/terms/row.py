"""Puts a contract's row in the register together."""

from citebus.contracts.parties import find_parties
from citebus.v1.flags_pb2 import Fact, Terms

from ..contract import Contract
from .expiry import expiry
from .notice import notice
from .renewal import renewal
from .start import effective_date
from .wording import Wording


def terms_of(contract: Contract) -> Terms:
    wording = Wording(contract)
    effective, renews = effective_date(wording), renewal(wording)
    due = notice(wording, renews.fact)
    return Terms(
        parties=_parties(wording),
        effective_date=effective,
        expiry=expiry(wording, effective),
        renewal_term=renews.fact,
        notice_period=due.fact,
        governing_law=wording.law,
        renews_automatically=renews.automatic,
        renews_repeatedly=renews.repeats,
        renewal_lengths=[str(each) for each in renews.lengths],
        notice_day=str(due.day or ""),
    )


def _parties(wording: Wording) -> Fact:
    names, start, end = find_parties(wording.text)
    if not names:
        return Fact(note="No opening that names the parties was found.")
    note = "Only one party could be read." if len(names) == 1 else ""
    return wording.fact("; ".join(names), (start, end), note)
