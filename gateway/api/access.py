import math
import time

from citebus.catalog import Catalog, audit, connections, keys, principals, tickets
from citebus.catalog.keys import Caller
from citebus.errors import InvalidInputError
from citebus.formats.grants import SENSITIVITIES
from citebus.formats.names import checked_name
from citebus.kit import Host
from citebus.v1 import access_pb2 as pb
from citebus.v1.options_pb2 import ROLE_ADMIN, Role

from .paging import number_in, page, to_fetch, whole_or_page

# The last second of the year 9999.
LATEST_EXPIRY = 253_402_300_799


class AccessApi:
    descriptor = pb.DESCRIPTOR.services_by_name["AccessService"]

    def __init__(self, host: Host, catalog: Catalog) -> None:
        self._bus = host.bus
        self._catalog = catalog

    async def who_am_i(self, request: pb.WhoAmIRequest, caller: Caller) -> pb.WhoAmIResponse:
        return pb.WhoAmIResponse(principal=caller.principal, key_id=caller.key.id)

    async def sign_out(self, request: pb.SignOutRequest, caller: Caller) -> pb.SignOutResponse:
        if caller.key.kind == pb.KEY_KIND_SESSION:
            await self._catalog.write(keys.revoke, caller.actor, caller.key.id)
        return pb.SignOutResponse()

    async def list_connections(self, request: pb.ListConnectionsRequest, caller: Caller) -> pb.ListConnectionsResponse:
        found, is_admin = await self._catalog.read(connections.by_id), caller.principal.role == ROLE_ADMIN
        shown = [each for name, each in found.items() if is_admin or name in caller.scope.connection_ids]
        items, token = whole_or_page(request, shown, lambda each: each.name)
        return pb.ListConnectionsResponse(connections=items, next_page_token=token)

    async def set_connection(self, request: pb.SetConnectionRequest, caller: Caller) -> pb.SetConnectionResponse:
        given = request.connection
        given.name = checked_name("connection's name", given.name)
        given.compartment = given.compartment and checked_name("compartment", given.compartment)
        if given.sensitivity:
            _check_sensitivity(given.sensitivity, "A sensitivity")
        based_on = request.based_on if request.HasField("based_on") else None
        stored = await self._catalog.write(connections.put, caller.actor, given, based_on)
        return pb.SetConnectionResponse(connection=stored)

    async def delete_connection(
        self, request: pb.DeleteConnectionRequest, caller: Caller
    ) -> pb.DeleteConnectionResponse:
        await self._catalog.write(connections.remove, caller.actor, checked_name("connection's name", request.name))
        return pb.DeleteConnectionResponse()

    async def list_principals(self, request: pb.ListPrincipalsRequest, caller: Caller) -> pb.ListPrincipalsResponse:
        items, token = whole_or_page(request, await self._catalog.read(principals.every), lambda each: each.name)
        return pb.ListPrincipalsResponse(principals=items, next_page_token=token)

    async def set_principal(self, request: pb.SetPrincipalRequest, caller: Caller) -> pb.SetPrincipalResponse:
        given = request.principal
        given.name = checked_name("principal's name", given.name)
        if given.role not in Role.values():
            raise InvalidInputError("A role must be reader, editor or admin.")
        for grant in given.grants:
            grant.compartments[:] = [checked_name("compartment", each) for each in grant.compartments or [""]]
            _check_sensitivity(grant.ceiling, "A grant's ceiling")
        based_on = request.based_on if request.HasField("based_on") else None
        stored = await self._catalog.write(
            principals.put, caller.actor, given, clear_grants=request.clear_grants, based_on=based_on
        )
        return pb.SetPrincipalResponse(principal=stored)

    async def delete_principal(self, request: pb.DeletePrincipalRequest, caller: Caller) -> pb.DeletePrincipalResponse:
        name = checked_name("principal's name", request.name)
        await tickets.publish(self._bus, await self._catalog.erase(principals.remove, caller.actor, name))
        return pb.DeletePrincipalResponse()

    async def create_key(self, request: pb.CreateKeyRequest, caller: Caller) -> pb.CreateKeyResponse:
        request.principal = checked_name("principal's name", request.principal)
        request.label = request.label and checked_name("label", request.label)
        if (
            request.HasField("expires_at")
            and not time.time() < request.expires_at.ToNanoseconds() / 1e9 <= LATEST_EXPIRY
        ):
            raise InvalidInputError("A key must expire in the future.")
        if request.HasField("requests_per_second") and not 0 < request.requests_per_second < math.inf:
            raise InvalidInputError("A key's requests a second must be a number above 0.")
        secret = keys.new_secret()
        key = await self._catalog.write(keys.create, caller.actor, request, secret.encode())
        return pb.CreateKeyResponse(key=key, secret=secret)

    async def list_keys(self, request: pb.ListKeysRequest, caller: Caller) -> pb.ListKeysResponse:
        items, token = whole_or_page(request, await self._catalog.read(keys.every), lambda each: each.id)
        return pb.ListKeysResponse(keys=items, next_page_token=token)

    async def revoke_key(self, request: pb.RevokeKeyRequest, caller: Caller) -> pb.RevokeKeyResponse:
        return pb.RevokeKeyResponse(key=await self._catalog.write(keys.revoke, caller.actor, request.id))

    async def list_audit_entries(
        self, request: pb.ListAuditEntriesRequest, caller: Caller
    ) -> pb.ListAuditEntriesResponse:
        given = request.principal, request.action, request.subject
        wanted = audit.Wanted(*(text and checked_name("filter of the audit log", text) for text in given))
        found = await self._catalog.read(audit.newest, wanted, number_in(request), to_fetch(request))
        entries, token = page(request, found, lambda each: each.number)
        return pb.ListAuditEntriesResponse(entries=entries, next_page_token=token)


def _check_sensitivity(value: int, what: str) -> None:
    if value not in SENSITIVITIES.values():
        raise InvalidInputError(f"{what} must be one of: {', '.join(SENSITIVITIES)}.")
