"""Compares two documents that the caller may read."""

import asyncio

from sqlalchemy import Connection

from citebus.catalog import Catalog, reading
from citebus.catalog.keys import Caller
from citebus.contracts.comparison import changes
from citebus.v1 import scan_pb2 as pb
from citebus.v1.endpoints_pb2 import RunDocument


async def compared(
    catalog: Catalog, caller: Caller, request: pb.CompareDocumentsRequest
) -> pb.CompareDocumentsResponse:
    def text_of(db: Connection, named: pb.DocumentToScan) -> RunDocument:
        return reading.read_text(
            db, caller.scope, reading.find_document(db, caller.scope, named.name, named.connection).id
        )

    old, new = await catalog.read(text_of, request.old), await catalog.read(text_of, request.new)
    found, unchanged = await asyncio.to_thread(changes, old, new)
    warnings = [
        f"{each.name} has pages that could not be read. Their clauses are not compared."
        for each in (old, new)
        if any(page.unreadable for page in each.pages)
    ]
    return pb.CompareDocumentsResponse(changes=found, unchanged=unchanged, warnings=warnings)
