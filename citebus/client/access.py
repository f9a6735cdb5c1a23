"""Connections, principals, keys and the audit log."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from citebus.client.calling import Caller
from citebus.errors import InvalidInputError
from citebus.formats.grants import ROLES, SENSITIVITIES, parse_grant
from citebus.runtime.times import timestamp
from citebus.v1 import access_pb2 as pb
from citebus.v1.access_pb2_grpc import AccessServiceStub


class AccessCalls(Caller):
    async def whoami(self) -> pb.WhoAmIResponse:
        return await self._call(AccessServiceStub(self._channel).WhoAmI, pb.WhoAmIRequest)

    async def connections(self) -> list[pb.Connection]:
        rpc = AccessServiceStub(self._channel).ListConnections
        return list((await self._call(rpc, pb.ListConnectionsRequest)).connections)

    async def set_connection(
        self, name: str, *, compartment: str = "", sensitivity: str = "", review: bool | None = None
    ) -> pb.Connection:
        """Makes it, or changes what is given. No search sees the documents of a `review` connection."""
        given = {"name": name, "compartment": compartment, "sensitivity": chosen(sensitivity, SENSITIVITIES)}
        rpc = AccessServiceStub(self._channel).SetConnection
        return (await self._call(rpc, pb.SetConnectionRequest, connection=given | {"review": review})).connection

    async def delete_connection(self, name: str) -> None:
        await self._call(AccessServiceStub(self._channel).DeleteConnection, pb.DeleteConnectionRequest, name=name)

    async def principals(self) -> list[pb.Principal]:
        rpc = AccessServiceStub(self._channel).ListPrincipals
        return list((await self._call(rpc, pb.ListPrincipalsRequest)).principals)

    async def set_principal(self, name: str, *, role: str = "", grants: Sequence[str] | None = None) -> pb.Principal:
        """Makes it, or changes what is given. A grant is like "legal,hr:confidential"."""
        given = {"name": name, "role": chosen(role, ROLES), "grants": [parse_grant(each) for each in grants or ()]}
        rpc = AccessServiceStub(self._channel).SetPrincipal
        reply = await self._call(rpc, pb.SetPrincipalRequest, principal=given, clear_grants=grants is not None)
        return reply.principal

    async def delete_principal(self, name: str) -> None:
        await self._call(AccessServiceStub(self._channel).DeletePrincipal, pb.DeletePrincipalRequest, name=name)

    async def create_key(
        self,
        principal: str,
        *,
        label: str = "",
        expires_at: datetime | None = None,
        requests_per_second: float | None = None,
    ) -> pb.CreateKeyResponse:
        """Its `secret` can't be had again."""
        return await self._call(
            AccessServiceStub(self._channel).CreateKey,
            pb.CreateKeyRequest,
            principal=principal,
            label=label,
            expires_at=timestamp(expires_at.timestamp()) if expires_at else None,
            requests_per_second=requests_per_second,
        )

    async def keys(self) -> list[pb.Key]:
        return list((await self._call(AccessServiceStub(self._channel).ListKeys, pb.ListKeysRequest)).keys)

    async def revoke_key(self, key_id: str) -> pb.Key:
        return (await self._call(AccessServiceStub(self._channel).RevokeKey, pb.RevokeKeyRequest, id=key_id)).key

    async def audit(
        self, limit: int | None = 100, *, principal: str = "", action: str = "", subject: str = ""
    ) -> list[pb.AuditEntry]:
        """Newest first. `action` is like "document.delete" or "document", and `subject` is any part of the subject."""
        rpc = AccessServiceStub(self._channel).ListAuditEntries
        wanted = {"principal": principal, "action": action, "subject": subject}
        return await self._pages(rpc, pb.ListAuditEntriesRequest, "entries", limit, **wanted)


def chosen(name: str, choices: Mapping[str, int]) -> int:
    if name and name.lower() not in choices:
        raise InvalidInputError(f"{name!r} is not one of: {', '.join(choices)}.")
    return choices.get(name.lower(), 0)
