"""Checks an upload's header, before any of its bytes are taken and against those that came."""

import hashlib
import math
from collections.abc import Mapping

from citebus.errors import InvalidInputError, past_limit
from citebus.formats.names import DEFAULT_CONNECTION, checked_name, format_of
from citebus.settings import MIB, Limits
from citebus.v1.documents_pb2 import OnClash, UploadDocumentsRequest, UploadHeader
from citebus.v1.filter_pb2 import MetadataValue

MOST_TOGETHER = 100


def checked(given: UploadHeader, limits: Limits) -> UploadHeader:
    header = UploadHeader()
    header.CopyFrom(given)
    header.name = checked_name("document's name", given.name)
    header.connection = checked_name("connection's name", given.connection or DEFAULT_CONNECTION)
    header.sha256 = given.sha256.lower()
    if given.replaces:
        header.replaces = checked_name("document's name", given.replaces)
    if given.on_clash not in OnClash.values():
        raise InvalidInputError(f"on_clash must be one of {', '.join(OnClash.keys())}.")
    if given.connection and given.conversation_id:
        raise InvalidInputError("A file goes to a connection or to a conversation, not to both.")
    check_metadata(header.metadata, limits, header.origin)
    format_of(header.name)
    if header.HasField("size"):
        check_size(header.size, limits)
    return header


def check_metadata(metadata: Mapping[str, MetadataValue], limits: Limits, origin: str = "") -> None:
    for key, value in metadata.items():
        checked_name("metadata key", key)
        if not value.WhichOneof("kind") or not math.isfinite(value.number):
            raise InvalidInputError(f"The metadata {key!r} must be text, a finite number, or true or false.")
    if UploadHeader(metadata=metadata, origin=origin).ByteSize() > limits.metadata_bytes:
        raise past_limit("The metadata", limits.metadata_bytes, "bytes", "metadata_bytes")


def checked_together(request: UploadDocumentsRequest, limits: Limits) -> list[UploadHeader]:
    if not 0 < len(request.uploads) <= MOST_TOGETHER or sum(len(each.data) for each in request.uploads) > MIB:
        raise InvalidInputError(f"Send 1 to {MOST_TOGETHER} files together, of at most 1 MiB in all.")
    headers = [checked(each.header, limits) for each in request.uploads]
    for header, upload in zip(headers, request.uploads, strict=True):
        check_size(len(upload.data), limits)
        complete(header, len(upload.data), hashlib.sha256(upload.data).hexdigest())
    if len({(header.connection, header.conversation_id) for header in headers}) > 1:
        raise InvalidInputError("Files that are sent together must go to the same connection or conversation.")
    if len({header.name for header in headers}) < len(headers):
        raise InvalidInputError("Files that are sent together must have different names.")
    return headers


def complete(header: UploadHeader, size: int, sha256: str) -> None:
    """Takes the facts of the bytes that came."""
    if (header.HasField("size") and header.size != size) or header.sha256 not in ("", sha256):
        raise InvalidInputError("The file changed or was cut off while it was sent. Send it again.")
    header.sha256 = sha256


def check_size(size: int, limits: Limits) -> None:
    if not size:
        raise InvalidInputError("The file is empty.")
    if size > limits.file_bytes:
        raise past_limit("The file", limits.file_bytes, "bytes", "file_bytes")
