"""Checks an upload's header, before any of its bytes are taken."""

import math
import re

from citebus.errors import InvalidInputError, past_limit
from citebus.names import canonical, format_of
from citebus.settings import Limits
from citebus.v1.documents_pb2 import UploadHeader

DEFAULT_CONNECTION = "default"
LONGEST_NAME = 1024
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def checked(given: UploadHeader, limits: Limits) -> UploadHeader:
    header = UploadHeader()
    header.CopyFrom(given)
    header.name = canonical(given.name)
    header.connection = canonical(given.connection) or DEFAULT_CONNECTION
    header.sha256 = given.sha256.lower()
    labels = [("document's name", header.name), ("connection's name", header.connection)]
    for what, text in labels + [("metadata key", key) for key in header.metadata]:
        if not text.strip() or len(text) > LONGEST_NAME or _CONTROL.search(text):
            raise InvalidInputError(f"A {what} must have 1 to {LONGEST_NAME:,} characters, and no control character.")
    for key, value in header.metadata.items():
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
