"""From what the provider says of a person to their role and grants."""

import re
from collections.abc import Mapping
from typing import Any

from citebus.catalog.people import Person
from citebus.errors import InvalidInputError, SetupError
from citebus.formats.grants import ROLES, parse_grant
from citebus.settings import OidcSettings
from citebus.v1.access_pb2 import Principal

LONGEST_NAME = 60


class Groups:
    def __init__(self, settings: OidcSettings) -> None:
        self._claim = settings.groups_claim
        try:
            self._rights = {
                name: Principal(role=ROLES[group.role], grants=[parse_grant(each) for each in group.grants])
                for name, group in settings.groups.items()
            }
        except InvalidInputError as error:
            raise SetupError(f"The setting CITEBUS_OIDC__GROUPS is wrong. {error}") from None

    def named_in(self, claims: Mapping[str, Any]) -> list[str] | None:
        """None if the claim is absent. Its name may be a path, such as realm_access.roles."""
        value: Any = claims.get(self._claim)
        if value is None:
            value = claims
            for part in self._claim.split("."):
                value = value.get(part) if isinstance(value, Mapping) else None
        if value is None:
            return None
        return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]

    def person(self, claims: Mapping[str, Any]) -> Person:
        """They get the highest role and all the grants of their groups."""
        mapped = [rights for name, rights in self._rights.items() if name in (self.named_in(claims) or ())]
        rights = None
        if mapped:
            rights = Principal(role=max(each.role for each in mapped))
            for grant in (grant for each in mapped for grant in each.grants):
                if grant not in rights.grants:
                    rights.grants.append(grant)
        given = claims.get("name") or claims.get("preferred_username") or claims["sub"]
        name = " ".join(re.findall(r"[\w@.'’-]+", str(given)))[:LONGEST_NAME].strip() or "person"
        return Person(f"{claims['iss']} {claims['sub']}", name, float(claims["iat"]), rights)
