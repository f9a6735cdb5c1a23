"""Principals, with their roles and grants."""

from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from citebus.catalog import audit, connections, conversations, jobs
from citebus.catalog.connections import EVERY_COMPARTMENT
from citebus.catalog.tables import new_id, principals
from citebus.errors import ConflictError, InvalidInputError, NotFoundError
from citebus.formats.grants import spell_grant
from citebus.formats.names import spoken
from citebus.v1 import access_pb2 as pb
from citebus.v1.options_pb2 import ROLE_ADMIN, ROLE_READER, Role

# Owns the key in admin.key. It stays an admin, so that there is always a way in.
ADMIN = "admin"


def from_row(row: Row[Any]) -> pb.Principal:
    grants = [pb.Grant(compartments=compartments, ceiling=ceiling) for compartments, ceiling in row.grants]
    return pb.Principal(name=row.name, role=row.role, grants=grants, from_provider=bool(row.identity))


def every(db: Connection) -> list[pb.Principal]:
    return [from_row(row) for row in db.execute(select(principals).order_by(principals.c.name))]


def _find(db: Connection, name: str) -> Row[Any] | None:
    return db.execute(select(principals).where(principals.c.name == name)).first()


def id_of(db: Connection, name: str) -> str:
    if (found := _find(db, name)) is None:
        raise NotFoundError(f"There is no principal named {name!r}. `citebus principals set NAME` makes one.")
    return str(found.id)


def put(
    db: Connection,
    who: audit.Actor,
    changes: pb.Principal,
    *,
    clear_grants: bool = False,
    based_on: pb.Principal | None = None,
) -> pb.Principal:
    stored = _find(db, changes.name)
    refuse_a_person(db, changes.name, "Change their groups there, or what CITEBUS_OIDC__GROUPS gives those.")
    changes.ClearField("from_provider")
    if based_on is not None and based_on != (from_row(stored) if stored else pb.Principal()):
        why = "was changed by someone else meanwhile" if based_on.name else "exists already"
        raise ConflictError(f"The principal {changes.name!r} {why}. Nothing was saved.")
    if not stored:
        changes.name = changes.name.strip()
        _refuse_a_twin(db, changes.name)
    _refuse_a_split_name(db, changes)
    principal = from_row(stored) if stored else pb.Principal(role=ROLE_READER)
    if changes.grants or clear_grants:
        principal.ClearField("grants")
    principal.MergeFrom(changes)
    if principal.name == ADMIN and principal.role != ROLE_ADMIN:
        raise InvalidInputError(f"The principal {ADMIN!r} must stay an admin.")
    values = rights_of(principal)
    if stored:
        db.execute(update(principals).where(principals.c.id == stored.id).values(values))
    else:
        db.execute(insert(principals).values(id=new_id(), name=principal.name, **values))
    audit.record(db, who, "principal.change" if stored else "principal.create", principal.name, described(principal))
    return principal


def rights_of(principal: pb.Principal) -> dict[str, Any]:
    """As they are stored."""
    return {"role": principal.role, "grants": [[list(each.compartments), each.ceiling] for each in principal.grants]}


def described(principal: pb.Principal) -> str:
    return f"{spoken(Role.Name(principal.role))}; {'; '.join(map(spell_grant, principal.grants)) or 'no grant'}"


def refuse_a_person(db: Connection, name: str, advice: str) -> None:
    if (found := _find(db, name)) and found.identity:
        raise InvalidInputError(f"{name!r} signs in through the identity provider. {advice}")


def _refuse_a_twin(db: Connection, name: str) -> None:
    for other in db.scalars(select(principals.c.name)):
        if other.casefold().split() == name.casefold().split():
            raise ConflictError(f"There is a principal named {other!r} already. Spell it so, or choose another name.")


def _refuse_a_split_name(db: Connection, principal: pb.Principal) -> None:
    """Written without quotes, a grant on "Smith, Jones" arrives as one on "Smith" and on "Jones"."""
    for connection in connections.by_id(db).values():
        parts = {part.strip() for part in connection.compartment.split(",")}
        if len(parts) > 1 and any(parts <= set(grant.compartments) for grant in principal.grants):
            raise InvalidInputError(
                f'A grant names the parts of the compartment "{connection.compartment}". For that compartment, '
                "put its name in double quotes. For the parts, give a grant for each."
            )


def ensure_admin(db: Connection) -> None:
    if not _find(db, ADMIN):
        everything = pb.Grant(compartments=[EVERY_COMPARTMENT], ceiling=pb.SENSITIVITY_RESTRICTED)
        put(db, audit.SYSTEM, pb.Principal(name=ADMIN, role=ROLE_ADMIN, grants=[everything]))


def remove(db: Connection, who: audit.Actor, name: str) -> list[jobs.Job]:
    """Gives the jobs that clear its attachments away."""
    if name == ADMIN:
        raise InvalidInputError(f"The principal {ADMIN!r} cannot be deleted.")
    principal_id = id_of(db, name)
    sweeps = [job for each in conversations.ids(db, principal_id) for job in conversations.remove(db, each)]
    db.execute(delete(principals).where(principals.c.id == principal_id))
    audit.record(db, who, "principal.delete", name)
    return sweeps
