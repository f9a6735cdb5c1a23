"""What a paragraph cannot do without, if it is to be a clause of some types.

In a short contract the model has little to compare, and takes the nearest sentence for a clause that is not there.
"""

import re

_ESSENTIAL = {
    "renewal_term": r"renew|exten|successive|thereafter|additional|further|subsequent|evergreen|roll"
    r"|(?:year|month)[ -]to",
    "liquidated_damages": r"liquidated|penalt|damages|breach|fail|delay|late\b|default|credit|shortfall|violat"
    r"|compensat|forfeit|does not|exit|early|remain|balance|rest of|unexpired|whole term"
    r"|(?:terminat|cancel).*(?:equal to|[$£€%]|\*\*|lump)"
    r"|(?:termination|cancellation|break|buy.?out) (?:fee|charge|payment|amount)",
    "joint_ip_ownership": r"joint|co-?own|undivided|equal|both|together|shar(?:e|ing)|each own|in common",
    "irrevocable_or_perpetual_license": r"perpetu|revoca|revoke|for ?ever|permanent|indefinite",
    "cap_on_liability": r"liab|damages|claim|remed|action|suit|responsib|recover|indemn|exceed|limit",
}
_FAULT = r"breach|default|insolven|bankrupt|fail|violat|for cause"
_AT_WILL = r"convenience|without (?:\w+ ){0,2}(?:cause|reason)|(?:any|no) (?:\w+ )?reason|at will|discretion"
# A longer clause may give both rights, to end it for a fault and to end it at will.
ONE_RIGHT_CHARACTERS = 250


def lacks_essentials(clause_type: str, clause: str) -> bool:
    clause = " ".join(clause.lower().split())
    if clause_type == "termination_for_convenience":
        is_for_a_fault = re.search(_FAULT, clause) and not re.search(_AT_WILL, clause)
        return bool(is_for_a_fault) and len(clause) <= ONE_RIGHT_CHARACTERS
    return clause_type in _ESSENTIAL and not re.search(_ESSENTIAL[clause_type], clause)
