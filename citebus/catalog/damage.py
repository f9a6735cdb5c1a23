"""Looks for damage in a catalog and in its original files."""

import asyncio

from sqlalchemy import Connection, select
from sqlalchemy.exc import DatabaseError

from citebus.catalog.catalog import Catalog
from citebus.catalog.tables import connections, documents, versions
from citebus.v1.system_pb2 import CheckResponse


async def find_damage(catalog: Catalog) -> CheckResponse:
    found = CheckResponse()
    if cause := await catalog.read(catalog_damage):
        found.faults.add(part="catalog", message=f"The catalog is damaged ({cause}). Restore a backup.")
        return found
    checksums = await catalog.read(checksums_of_originals)
    found.originals = len(checksums)
    for sha256 in sorted(checksums):
        if damage := await asyncio.to_thread(catalog.originals.damage, sha256):
            # Asked only now, since a document that was deleted meanwhile has rightly lost its file.
            for name in await catalog.read(_holders, sha256):
                found.faults.add(part="original", sha256=sha256, message=f"The original of {name} is {damage}.")
    return found


def catalog_damage(db: Connection) -> str:
    """Empty when there is none. PostgreSQL checks its pages itself as it reads them."""
    if db.dialect.name != "sqlite":
        return ""
    try:
        verdict = str(db.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one())
    except DatabaseError as error:
        return str(error.orig)
    return "" if verdict == "ok" else " ".join(verdict.split())


def checksums_of_originals(db: Connection) -> set[str]:
    return set(db.scalars(select(versions.c.sha256)))


def _holders(db: Connection, sha256: str) -> list[str]:
    """An attachment is not named, because its name is as private as its conversation."""
    query = select(documents.c.name, connections.c.name.label("connection"), connections.c.compartment)
    rows = db.execute(query.join_from(versions, documents).join(connections).where(versions.c.sha256 == sha256))
    return sorted({f"{row.name} (in {row.connection})" if row.compartment else "an attachment" for row in rows})
