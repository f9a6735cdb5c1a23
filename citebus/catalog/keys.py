"""API keys, and sessions and access tokens, which work as keys. They are long, so a plain hash keeps them safe."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from citebus.catalog import audit, connections, principals, tables
from citebus.catalog.catalog import Catalog
from citebus.catalog.tables import keys
from citebus.errors import AuthenticationError, ForbiddenError, NotFoundError
from citebus.formats.names import spoken
from citebus.runtime.times import timestamp
from citebus.v1 import access_pb2 as pb
from citebus.v1.node_pb2 import Scope
from citebus.v1.options_pb2 import Role

# The id of the key in admin.key.
ADMIN_KEY = "admin"
SYNC_KEY = "sync"

_KINDS = {pb.KEY_KIND_SESSION: "session", pb.KEY_KIND_TOKEN: "access token", pb.KEY_KIND_SYNC: "key of the syncs"}
_KEYS = select(keys, *tables.principals.c["name", "role", "grants", "identity"]).join_from(keys, tables.principals)
# Building a statement takes longer than running it, so those of every request are built once.
_BY_HASH, _BY_ID = _KEYS.where(keys.c.sha256 == bindparam("hash")), _KEYS.where(keys.c.id == bindparam("id"))


@dataclass(frozen=True)
class Caller:
    key: pb.Key
    principal_id: str
    principal: pb.Principal
    scope: Scope
    # The ids of those of its connections that no search sees.
    for_review: frozenset[str] = frozenset()
    # Of a session: when the identity provider must confirm it again.
    recheck_at: float | None = None

    @property
    def actor(self) -> audit.Actor:
        return audit.Actor(self.principal.name, self.key.id)


async def remembered_holder(catalog: Catalog, secret: bytes) -> Caller:
    caller = await catalog.remembered((holder, hashed(secret)), holder, secret)
    return await catalog.read(holder, secret) if _is_past_expiry(caller) else caller


async def remembered_again(catalog: Catalog, caller: Caller) -> Caller:
    now = await catalog.remembered((again, caller.key.id), again, caller)
    return await catalog.read(again, caller) if _is_past_expiry(now) else now


def _is_past_expiry(caller: Caller) -> bool:
    """Time passes with no write, so what was remembered may not hold."""
    return caller.key.HasField("expires_at") and caller.key.expires_at.ToNanoseconds() <= time.time_ns()


class UnknownKeyError(AuthenticationError):
    """It may be an access token that has not been seen yet."""


def new_secret() -> str:
    return f"cb_{secrets.token_urlsafe(32)}"


def hashed(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def holder(db: Connection, secret: bytes) -> Caller:
    row = db.execute(_BY_HASH, {"hash": hashed(secret)}).first()
    if row is None:
        raise UnknownKeyError("The API key is wrong. The admin key is in admin.key in the data folder.")
    if row.kind and _has_expired(row):
        raise AuthenticationError(f"The {_KINDS[row.kind]} has expired. Sign in again.")
    return _caller(db, row)


def again(db: Connection, caller: Caller) -> Caller:
    """With the grants that it has now, and only if its key still holds."""
    return by_id(db, caller.key.id)


def by_id(db: Connection, key_id: str) -> Caller:
    return _caller(db, db.execute(_BY_ID, {"id": key_id}).first())


def _caller(db: Connection, row: Row[Any] | None) -> Caller:
    """A run that a session or an access token began goes on after that expires, but not after it is ended."""
    if row is None:
        raise AuthenticationError("The API key is wrong. The admin key is in admin.key in the data folder.")
    remedy = "Delete admin.key and restart the gateway." if row.id == ADMIN_KEY else "Ask an admin for a new one."
    if row.revoked_at is not None and row.kind:
        raise AuthenticationError(f"The {_KINDS[row.kind]} has been ended. Sign in again.")
    if row.revoked_at is not None:
        raise AuthenticationError(f"The API key has been revoked. {remedy}")
    if not row.kind and _has_expired(row):
        raise AuthenticationError(f"The API key has expired. {remedy}")
    principal = principals.from_row(row)
    allowed = connections.open_to(db, row.principal_id, principal.grants)
    for_review = frozenset(name for name, each in allowed.items() if each.review)
    return Caller(_key(row), row.principal_id, principal, Scope(connection_ids=allowed), for_review, row.recheck_at)


def _has_expired(row: Row[Any]) -> bool:
    return row.expires_at is not None and bool(row.expires_at <= time.time())


def _key(row: Row[Any]) -> pb.Key:
    return pb.Key(
        id=row.id,
        principal=row.name,
        label=row.label,
        created_at=timestamp(row.created_at),
        expires_at=timestamp(row.expires_at),
        revoked_at=timestamp(row.revoked_at),
        requests_per_second=row.requests_per_second,
        kind=row.kind,
    )


def every(db: Connection) -> list[pb.Key]:
    shown = (keys.c.kind == pb.KEY_KIND_UNSPECIFIED) | (keys.c.expires_at > time.time())
    return [_key(row) for row in db.execute(_KEYS.where(shown).order_by(keys.c.created_at))]


def _find(db: Connection, key_id: str) -> pb.Key:
    if (row := db.execute(_BY_ID, {"id": key_id}).first()) is None:
        raise NotFoundError("There is no key with that id. `citebus keys list` shows the ids.")
    return _key(row)


def create(db: Connection, who: audit.Actor, request: pb.CreateKeyRequest, secret: bytes, key_id: str = "") -> pb.Key:
    key_id = key_id or secrets.token_hex(6)
    principals.refuse_a_person(db, request.principal, "A key would outlast their groups there.")
    values = {
        "principal_id": principals.id_of(db, request.principal),
        "expires_at": request.expires_at.ToNanoseconds() / 1e9 if request.HasField("expires_at") else None,
        "requests_per_second": request.requests_per_second or None,
    }
    made = {"id": key_id, "sha256": hashed(secret), "label": request.label, "created_at": time.time()}
    db.execute(insert(keys).values(**made, **values))
    audit.record(db, who, "key.create", key_id, f"for {request.principal}")
    return _find(db, key_id)


def revoke_where(db: Connection, which: ColumnElement[bool]) -> int:
    """Gives how many were still usable."""
    usable = update(keys).where(which, keys.c.revoked_at.is_(None))
    return db.execute(usable.values(revoked_at=time.time(), renewal=None)).rowcount


def revoke(db: Connection, who: audit.Actor, key_id: str) -> pb.Key:
    if revoke_where(db, keys.c.id == key_id):
        audit.record(db, who, "key.revoke", key_id, f"of {_find(db, key_id).principal}")
    return _find(db, key_id)


def set_admin_key(db: Connection, secret: bytes) -> None:
    """A new admin.key takes the place of the one before it."""
    principals.ensure_admin(db)
    if not db.scalar(select(keys.c.id).where(keys.c.sha256 == hashed(secret))):
        db.execute(delete(keys).where(keys.c.id == ADMIN_KEY))
        create(db, audit.SYSTEM, pb.CreateKeyRequest(principal=principals.ADMIN, label="admin.key"), secret, ADMIN_KEY)


def for_syncs(db: Connection) -> Caller:
    """The built-in admin, under a key whose secret nobody has."""
    db.execute(update(keys).where(keys.c.id == SYNC_KEY).values(revoked_at=None))
    if not db.execute(_BY_ID, {"id": SYNC_KEY}).first():
        made = {"id": SYNC_KEY, "sha256": hashed(new_secret().encode()), "label": "", "created_at": time.time()}
        db.execute(
            insert(keys).values(**made, kind=pb.KEY_KIND_SYNC, principal_id=principals.id_of(db, principals.ADMIN))
        )
    return by_id(db, SYNC_KEY)


def require(caller: Caller, role: "Role.ValueType", doing: str) -> None:
    if caller.principal.role < role:
        has, needs = (spoken(Role.Name(each)) for each in (caller.principal.role, role))
        raise ForbiddenError(f"It takes the role {needs} to {doing}, and {caller.principal.name!r} has the role {has}.")
