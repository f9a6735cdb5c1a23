"""What every reader of a reference file gives."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Record(NamedTuple):
    # Such as "line 12".
    place: str
    # By the names that `columns` knows.
    values: Mapping[str, Any] = {}
    # Why it cannot be read, to end the sentence "The record was left out: …".
    problem: str = ""
