"""Playbooks and their versions. One that Citebus ships is the first version of its name."""

import time
from functools import cache

from sqlalchemy import Connection, delete, insert, select

from citebus.catalog import audit
from citebus.catalog.keys import Caller
from citebus.catalog.tables import playbooks
from citebus.contracts.playbook_file import read_playbook
from citebus.contracts.playbooks import built_in_sources
from citebus.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from citebus.runtime.times import timestamp
from citebus.v1.options_pb2 import ROLE_ADMIN
from citebus.v1.playbooks_pb2 import Playbook, PlaybookVersion


@cache
def _shipped(name: str) -> PlaybookVersion:
    source = built_in_sources()[name]
    shipped = PlaybookVersion(playbook=read_playbook(source), source=source, built_in=True)
    shipped.playbook.version = 1
    return shipped


def names(db: Connection) -> list[str]:
    return sorted({*built_in_sources(), *db.scalars(select(playbooks.c.name).distinct())})


def versions(db: Connection, name: str, limit: int | None = None) -> list[PlaybookVersion]:
    """Newest first. A name holds in any letter case."""
    known = names(db)
    if (stored_as := _spelling(name, known)) is None:
        raise NotFoundError(f"There is no playbook named {name!r}. There are: {', '.join(known)}.")
    query = select(playbooks.c.body).where(playbooks.c.name == stored_as).order_by(playbooks.c.version.desc())
    found = [PlaybookVersion.FromString(body) for body in db.scalars(query.limit(limit))]
    return [*found, *([_shipped(stored_as)] if stored_as in built_in_sources() else [])][:limit]


def _spelling(name: str, known: list[str]) -> str | None:
    return next((each for each in known if each.casefold() == name.casefold()), None)


def newest(db: Connection, name: str) -> PlaybookVersion:
    return versions(db, name, 1)[0]


def save(
    db: Connection, caller: Caller, playbook: Playbook, source: str, based_on: int | None
) -> tuple[PlaybookVersion, bool]:
    """Also says whether it is a new version."""
    before = newest(db, playbook.name) if _spelling(playbook.name, names(db)) else PlaybookVersion()
    if before.source == source:
        return before, False
    if before.playbook.name:
        _require_its_author(db, caller, before.playbook.name)
    if based_on not in (None, before.playbook.version):
        raise ConflictError(
            f"The playbook {playbook.name!r} is at version {before.playbook.version} by now. "
            "Load it again, or rename yours."
        )
    who = caller.actor
    saved = PlaybookVersion(playbook=playbook, source=source, saved_by=who.principal, saved_at=timestamp(time.time()))
    name = saved.playbook.name = before.playbook.name or playbook.name
    saved.playbook.version = before.playbook.version + 1
    db.execute(insert(playbooks).values(name=name, version=saved.playbook.version, body=saved.SerializeToString()))
    audit.record(db, who, "playbook.save", name, f"version {saved.playbook.version}")
    return saved, True


def _require_its_author(db: Connection, caller: Caller, name: str) -> None:
    """Its author is who saved its first version."""
    first = versions(db, name)[-1]
    if caller.principal.role == ROLE_ADMIN or first.saved_by == caller.principal.name:
        return
    who_may = "is built in, so only an admin" if first.built_in else f"is {first.saved_by}'s, so only they or an admin"
    raise ForbiddenError(f"The playbook {name!r} {who_may} may change it. Save yours under another name.")


def remove(db: Connection, caller: Caller, name: str) -> None:
    name = newest(db, name).playbook.name
    _require_its_author(db, caller, name)
    if not db.execute(delete(playbooks).where(playbooks.c.name == name)).rowcount:
        raise InvalidInputError(f"The playbook {name!r} is built in, and has no stored version to delete.")
    audit.record(db, caller.actor, "playbook.delete", name)
