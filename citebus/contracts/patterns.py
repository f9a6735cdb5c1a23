"""A playbook's patterns. RE2 takes linear time, whatever the pattern."""

from functools import lru_cache
from typing import Any

import re2

_STRAIGHT_QUOTES = str.maketrans("‘’“”\u00a0\u2011", "''\"\" -")


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        return re2.compile(pattern.translate(_STRAIGHT_QUOTES), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise ValueError(f"it is no RE2 pattern ({cause}). RE2 has no look-around and no back-references") from None


def wording_in(text: str, pattern: str) -> str | None:
    """What matches, in whole words. A line break counts as a space, and curly quotes as straight ones."""
    flat = " ".join(text.translate(_STRAIGHT_QUOTES).split())
    if not (match := compiled(pattern).search(flat)):
        return None
    start, end = match.span()
    while 0 < start < len(flat) and flat[start - 1].isalnum() and flat[start].isalnum():
        start -= 1
    while 0 < end < len(flat) and flat[end - 1].isalnum() and flat[end].isalnum():
        end += 1
    return flat[start:end]
