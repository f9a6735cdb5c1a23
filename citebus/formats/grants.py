"""Roles, sensitivities and grants as people write them. A grant is COMPARTMENT,COMPARTMENT:CEILING.

A compartment whose name has a comma stands in double quotes, as in a CSV file.
"""

import csv
import io

from citebus.errors import InvalidInputError
from citebus.formats.names import spoken
from citebus.v1.access_pb2 import Grant, Sensitivity
from citebus.v1.options_pb2 import Role

SENSITIVITIES = {spoken(name): number for name, number in Sensitivity.items() if number}
ROLES = {spoken(name): number for name, number in Role.items() if number}


def spell_grant(grant: Grant) -> str:
    names = io.StringIO()
    csv.writer(names, lineterminator="").writerow(grant.compartments)
    return f"{names.getvalue()}:{spoken(Sensitivity.Name(grant.ceiling))}"


def parse_grant(text: str) -> Grant:
    names, _, ceiling = text.rpartition(":")
    compartments = [name.strip() for row in csv.reader(names.splitlines(), skipinitialspace=True) for name in row]
    ceiling = ceiling.strip().lower()
    if not compartments or not all(compartments) or ceiling not in SENSITIVITIES:
        raise InvalidInputError(
            f"The grant {text!r} is not like legal,hr:confidential. "
            f"After the colon comes one of: {', '.join(SENSITIVITIES)}."
        )
    return Grant(compartments=compartments, ceiling=SENSITIVITIES[ceiling])
