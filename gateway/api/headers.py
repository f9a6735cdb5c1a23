"""Checks an upload's header, before any of its bytes are taken."""

import math

from citebus.errors import InvalidInputError, past_limit
from citebus.names import checked_name, format_of
from citebus.settings import Limits
from citebus.v1.documents_pb2 import UploadHeader

DEFAULT_CONNECTION = "default"


def checked(given: UploadHeader, limits: Limits) -> UploadHeader:
    header = UploadHeader()
    header.CopyFrom(given)
    header.name = checked_name("document's name", given.name)
    header.connection = checked_name("connection's name", given.connection or DEFAULT_CONNECTION)
    header.sha256 = given.sha256.lower()
    if given.connection and given.conversation_id:
        raise InvalidInputError("A file goes to a connection or to a conversation, not to both.")
    for key, value in header.metadata.items():
        checked_name("metadata key", key)
        if not value.WhichOneof("kind") or not math.isfinite(value.number):
            raise InvalidInputError(f"The metadata {key!r} must be text, a finite number, or true or false.")
    if UploadHeader(metadata=header.metadata, origin=header.origin).ByteSize() > limits.metadata_bytes:
        raise past_limit("The metadata", limits.metadata_bytes, "bytes", "metadata_bytes")
    format_of(header.name)
    if header.HasField("size"):
        check_size(header.size, limits)
    return header


def check_size(size: int, limits: Limits) -> None:
    if not size:
        raise InvalidInputError("The file is empty.")
    if size > limits.file_bytes:
        raise past_limit("The file", limits.file_bytes, "bytes", "file_bytes")
