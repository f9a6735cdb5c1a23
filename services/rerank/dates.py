"""A document's date, from its metadata."""

import re
from datetime import date, datetime

from citebus.v1.artifacts_pb2 import Passage


def date_of(passage: Passage, key: str) -> date | None:
    """ISO 8601, or a year, which counts as its middle. 03/04/2025 is none: it could be either of two days."""
    if key not in passage.metadata:
        return None
    value = passage.metadata[key]
    text = value.text.strip() or f"{value.number:.0f}"
    try:
        return date(int(text), 7, 1) if re.fullmatch(r"\d{4}", text) else datetime.fromisoformat(text).date()
    except ValueError:
        return None
