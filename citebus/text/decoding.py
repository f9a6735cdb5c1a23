"""Bytes to text."""

import chardet

from citebus.errors import InvalidInputError

# UTF-16 counts only with its byte-order mark: without that rule, one stray NUL can turn a text into Chinese.
_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-32"


def decode(data: bytes, legacy_encoding: str) -> str:
    # Given a choice of code pages, a detector takes "£500" for Polish, so it gets only one.
    choices = *_UNICODE, legacy_encoding
    try:
        found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=choices, no_match_encoding=choices[-1])
        if not found["encoding"]:
            raise InvalidInputError("The file holds binary data. If it is meant to be text, save it as UTF-8.")
        return data.decode(found["encoding"])
    except ValueError:
        raise InvalidInputError(f"The file is not valid Unicode or {legacy_encoding}. Save it as UTF-8.") from None
