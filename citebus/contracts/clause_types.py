"""The clause types that every playbook can name: those of the shipped model, and those defined by examples."""

from functools import cache
from importlib.resources import files

import yaml

from citebus.v1.playbooks_pb2 import ClauseType

# A profile keeps these stretches of a contract as it keeps its clauses.
PARTIES, EFFECTIVE_DATE, DEFINITION = "parties", "effective_date", "definition"

# What a contract's summary has.
KEY_TERMS = (
    PARTIES,
    EFFECTIVE_DATE,
    "expiration_date",
    "renewal_term",
    "termination_for_convenience",
    "payment_terms",
    "cap_on_liability",
    "anti_assignment",
    "governing_law",
)
_SPOKEN = {
    PARTIES: "the parties",
    EFFECTIVE_DATE: "the start date",
    "expiration_date": "the term",
    "renewal_term": "renewal",
    "notice_period_to_terminate_renewal": "notice of non-renewal",
    "most_favored_nation": "most-favoured terms",
    "competitive_restriction_exception": "exceptions to competition limits",
    "non_compete": "not competing",
    "no_solicit_of_customers": "not soliciting customers",
    "no_solicit_of_employees": "not soliciting employees",
    "non_disparagement": "non-disparagement",
    "rofr_rofo_rofn": "a right of first refusal, offer or negotiation",
    "anti_assignment": "restricting assignment",
    "revenue_profit_sharing": "sharing revenue or profit",
    "minimum_commitment": "a minimum commitment",
    "volume_restriction": "a volume limit",
    "ip_ownership_assignment": "transferring intellectual property",
    "joint_ip_ownership": "joint intellectual property",
    "license_grant": "granting a licence",
    "non_transferable_license": "a non-transferable licence",
    "affiliate_license_licensor": "licences from affiliates",
    "affiliate_license_licensee": "licences to affiliates",
    "unlimited_all_you_can_eat_license": "a licence for unlimited use",
    "irrevocable_or_perpetual_license": "an irrevocable or perpetual licence",
    "post_termination_services": "duties after termination",
    "cap_on_liability": "limiting liability",
    "warranty_duration": "the warranty period",
    "covenant_not_to_sue": "not suing",
    "third_party_beneficiary": "third-party beneficiaries",
}


@cache
def known_types() -> dict[str, ClauseType]:
    listed = yaml.load((files(__package__) / "clause_types.yaml").read_bytes(), yaml.CSafeLoader)
    return {name: ClauseType(name=name, **fields) for name, fields in listed.items()}


def spoken_type(name: str) -> str:
    """A clause type as a sentence names it, after "a clause on"."""
    return _SPOKEN.get(name, name.replace("_", " "))
