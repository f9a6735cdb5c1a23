"""Bytes to text."""

import chardet

from citebus.errors import InvalidInputError
from citebus.settings import Settings

_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"


def encoding_of(data: bytes, settings: Settings) -> str:
    # Given a choice of code pages, a detector takes "£500" for Polish, so it gets only one.
    choices = *_UNICODE, settings.ingest.legacy_encoding
    found = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=choices, no_match_encoding=choices[-1]
    )
    if not found["encoding"]:
        raise InvalidInputError("The file holds binary data, not text.")
    return found["encoding"]


def decode(data: bytes, settings: Settings) -> str:
    try:
        return data.decode(encoding_of(data, settings))
    except UnicodeDecodeError:
        raise InvalidInputError(
            "The file is not text in an encoding that is known. Save it as UTF-8."
        ) from None
