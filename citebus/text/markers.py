"""The [n] by which an answer points to a citation."""

import re

MARKER = re.compile(r" ?\[(\d+)\]")


def without_lookalikes(text: str) -> str:
    """A document's own "[12]" becomes "(12)", so that nobody takes it for a marker."""
    return re.sub(r"\[(\d[\d,;\s–-]*)\]", r"(\1)", text)
