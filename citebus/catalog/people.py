"""People whom an identity provider vouches for, and their sessions and access tokens."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from citebus.catalog import audit, keys, principals, tables
from citebus.errors import AuthenticationError
from citebus.runtime.times import DAY
from citebus.v1 import access_pb2 as pb
from citebus.v1.options_pb2 import ROLE_READER

# A long run may still be going on under a key that has expired.
EXPIRED_KEPT_SECONDS = 7 * DAY
_LABELS = {pb.KEY_KIND_SESSION: "session", pb.KEY_KIND_TOKEN: "access token"}


@dataclass(frozen=True)
class Person:
    """What the provider said of someone at one time."""

    # The issuer and the subject. No address or name tells people apart, since those change hands.
    identity: str
    display_name: str
    asserted_at: float
    # The role and the grants. None if no group of theirs is mapped.
    rights: pb.Principal | None


@dataclass(frozen=True)
class Credential:
    kind: "pb.KeyKind.ValueType"
    # The same for a replay, and for another spelling of the same token.
    fingerprint: str
    secret: bytes
    expires_at: float
    recheck_at: float | None = None
    renewal: bytes | None = None


def note(db: Connection, person: Person) -> str | None:
    """Gives their principal's id, unless they may not come in. Only the newest word on their groups counts."""
    stored = db.execute(select(tables.principals).where(tables.principals.c.identity == person.identity)).first()
    if stored is None:
        return _add(db, person, person.rights) if person.rights else None
    if person.asserted_at >= stored.asserted_at:
        rights = principals.rights_of(person.rights or pb.Principal(role=ROLE_READER))
        own = update(tables.principals).where(tables.principals.c.id == stored.id)
        db.execute(own.values(asserted_at=person.asserted_at, **rights))
        if rights != {"role": stored.role, "grants": stored.grants}:
            detail = principals.described(person.rights) if person.rights else "in no mapped group"
            audit.record(db, audit.SYSTEM, "principal.change", stored.name, detail)
        if person.rights is None:
            keys.revoke_where(db, tables.keys.c.principal_id == stored.id)
    return str(stored.id) if person.rights else None


def _add(db: Connection, person: Person, rights: pb.Principal) -> str:
    made, digest = tables.new_id(), keys.hashed(person.identity.encode())
    name = f"{person.display_name} ({digest[:6]})"
    if db.scalar(select(tables.principals.c.id).where(tables.principals.c.name == name)):
        name = f"{person.display_name} ({digest[:20]})"
    facts = {"id": made, "name": name, "identity": person.identity, "asserted_at": person.asserted_at}
    db.execute(insert(tables.principals).values(**facts, **principals.rights_of(rights)))
    audit.record(db, audit.SYSTEM, "principal.create", name, principals.described(rights))
    return made


def admit(db: Connection, person: Person, credential: Credential) -> keys.Caller | None:
    """None for someone in no mapped group."""
    if (principal_id := note(db, person)) is None:
        return None
    key_id, table = keys.hashed(credential.fingerprint.encode())[:24], tables.keys
    if not db.scalar(select(table.c.id).where(table.c.id == key_id)):
        db.execute(
            delete(table).where(table.c.kind.in_(_LABELS), table.c.expires_at < time.time() - EXPIRED_KEPT_SECONDS)
        )
        times = {"created_at": time.time(), "expires_at": credential.expires_at, "recheck_at": credential.recheck_at}
        own = {"kind": credential.kind, "label": _LABELS[credential.kind], "renewal": credential.renewal}
        db.execute(
            insert(table).values(
                id=key_id, principal_id=principal_id, sha256=keys.hashed(credential.secret), **times, **own
            )
        )
    elif credential.kind == pb.KEY_KIND_SESSION:
        raise AuthenticationError("This sign-in has been used already. Sign in again.")
    caller = keys.by_id(db, key_id)
    if credential.kind == pb.KEY_KIND_SESSION:
        audit.record(db, caller.actor, "session.start", key_id)
    return caller


def claim_recheck(db: Connection, key_id: str, seconds: float) -> bytes | None:
    """Gives the renewal to one caller only, since a provider may take a refresh token only once."""
    table = tables.keys
    due = table.c.id == key_id, table.c.recheck_at <= time.time()
    renewal: bytes | None = db.scalar(select(table.c.renewal).where(*due))
    db.execute(update(table).where(*due).values(recheck_at=time.time() + seconds))
    return renewal


def set_recheck(db: Connection, key_id: str, recheck_at: float, renewal: bytes) -> None:
    live = tables.keys.c.id == key_id, tables.keys.c.revoked_at.is_(None)
    db.execute(update(tables.keys).where(*live).values(recheck_at=recheck_at, renewal=renewal))


def end_all_but(db: Connection, issuer: str) -> None:
    """Ends the sessions and tokens of every other issuer, as when the provider has been changed or switched off."""
    identity = tables.principals.c.identity
    others = select(tables.principals.c.id).where(
        identity.is_not(None), ~identity.startswith(f"{issuer} ", autoescape=True)
    )
    keys.revoke_where(db, tables.keys.c.principal_id.in_(others))
