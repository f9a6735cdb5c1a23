"""Gathers the reference files that come in pieces with a request."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from typing import TypeVar

from citebus.errors import InvalidInputError, past_limit
from citebus.formats.names import checked_name
from citebus.settings import Limits
from citebus.v1.papers_pb2 import PackedFile, ReferenceFiles
from citebus.v1.research_pb2 import DedupePapersRequest, ResearchRequest

Request = TypeVar("Request", ResearchRequest, DedupePapersRequest)

MOST_FILES = 1000


async def receive(requests: AsyncIterator[Request], limits: Limits) -> tuple[Request, ReferenceFiles]:
    """The first message, and the files."""
    first, size, files = None, 0, list[tuple[str, bytearray]]()
    async for request in requests:
        first, piece = first or request, request.file
        if piece.name:
            files.append((checked_name("file's name", piece.name), bytearray()))
        if len(files) > MOST_FILES:
            raise InvalidInputError(f"There are more than {MOST_FILES:,} reference files. Join them into fewer.")
        if (size := size + len(piece.data)) > limits.reference_bytes:
            raise past_limit("The size of the reference files", limits.reference_bytes, "bytes", "reference_bytes")
        if piece.data and not files:
            raise InvalidInputError("The first piece of a file must have the file's name.")
        if piece.data:
            files[-1][1].extend(piece.data)
    if first is None:
        raise InvalidInputError("The request is empty.")
    packed = [PackedFile(name=name, data=await asyncio.to_thread(zlib.compress, data, 1)) for name, data in files]
    return first, ReferenceFiles(files=packed)
