"""Gives a scanned Word file back, with the fallback wording of its standing flags as tracked changes."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import Connection

from citebus.catalog import Catalog, reading, scans, versions
from citebus.catalog.keys import Caller
from citebus.catalog.versions import Version
from citebus.contracts.exports import standing
from citebus.errors import InvalidInputError, NotFoundError
from citebus.v1.flags_pb2 import Scan

from ..evidence.scope import with_attachments


async def redline_of(catalog: Catalog, caller: Caller, scan_ids: Sequence[str]) -> bytes:
    from citebus.contracts.redline.proposals import redline  # Its library is slow to load.

    if len(scan_ids) != 1:
        raise InvalidInputError("A redline is made of one scan.")
    scan, version, text = await catalog.read(_scanned, caller, scan_ids[0])
    original = await asyncio.to_thread(catalog.originals.read, version.sha256)
    if version.format == "pdf":
        raise InvalidInputError(
            f"{scan.document} has no redline: a PDF holds pages as they are printed, and cannot carry tracked changes. "
            "Ask for the Word file. The HTML report has the wording to propose."
        )
    if version.format != "docx":
        raise InvalidInputError(
            f"{scan.document} has no redline, which needs a .docx file. Save it as one, and scan that."
        )
    return await asyncio.to_thread(redline, original, text, standing(scan), scan.party or caller.actor.principal)


def _scanned(db: Connection, caller: Caller, scan_id: str) -> tuple[Scan, Version, str]:
    scope = with_attachments(db, caller)
    scan = scans.find(db, scope, scan_id)
    if scan.outdated:
        raise InvalidInputError("The document has been replaced since it was scanned. Scan it again.")
    if (version := versions.find(db, scan.version_id)) is None:
        raise NotFoundError("There is no such scan.")
    return scan, version, reading.read_text(db, scope, scan.document_id).text
