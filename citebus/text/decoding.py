"""Bytes to text."""

from collections.abc import Iterator
from io import TextIOWrapper
from typing import BinaryIO

import chardet

from citebus.errors import InvalidInputError

# UTF-16 counts only with its byte-order mark: without that rule, one stray NUL can turn a text into Chinese.
_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-32"
# Files that were joined together have one at each seam.
_BYTE_ORDER_MARK = "\ufeff"
LONGEST_MARK_BYTES = 4


def decode(data: bytes, legacy_encoding: str) -> str:
    """The text has no byte-order marks."""
    try:
        return data.decode(_encoding_of(data, legacy_encoding)).replace(_BYTE_ORDER_MARK, "")
    except ValueError:
        raise InvalidInputError(f"The file is not valid Unicode or {legacy_encoding}. Save it as UTF-8.") from None


def unicode_lines(file: BinaryIO) -> Iterator[str]:
    """One at a time, for a file of any size. Bytes that are not valid UTF-8 become lone surrogates."""
    encoding = _encoding_of(file.read(LONGEST_MARK_BYTES), "utf-8")
    file.seek(0)
    with TextIOWrapper(file, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace") as lines:
        for line in lines:
            yield line.replace(_BYTE_ORDER_MARK, "")


def _encoding_of(data: bytes, legacy_encoding: str) -> str:
    # Given a choice of code pages, a detector takes "£500" for Polish, so it gets only one.
    choices = *_UNICODE, legacy_encoding
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=choices, no_match_encoding=choices[-1])
    if not found["encoding"]:
        raise InvalidInputError("The file holds binary data. If it is meant to be text, save it as UTF-8.")
    return found["encoding"]
