"""Roles, sensitivities and grants as people write them. A grant is COMPARTMENT,COMPARTMENT:CEILING."""

from citebus.errors import InvalidInputError
from citebus.formats.names import spoken
from citebus.v1.access_pb2 import Grant, Sensitivity
from citebus.v1.options_pb2 import Role

SENSITIVITIES = {spoken(name): number for name, number in Sensitivity.items() if number}
ROLES = {spoken(name): number for name, number in Role.items() if number}


def spell_grant(grant: Grant) -> str:
    return f"{','.join(grant.compartments)}:{spoken(Sensitivity.Name(grant.ceiling))}"


def parse_grant(text: str) -> Grant:
    names, _, ceiling = text.rpartition(":")
    compartments, ceiling = [name.strip() for name in names.split(",")], ceiling.strip().lower()
    if not all(compartments) or ceiling not in SENSITIVITIES:
        raise InvalidInputError(
            f"The grant {text!r} is not like legal,hr:confidential. "
            f"After the colon comes one of: {', '.join(SENSITIVITIES)}."
        )
    return Grant(compartments=compartments, ceiling=SENSITIVITIES[ceiling])
