"""The [n] by which an answer points to a citation."""

import re
from collections.abc import Collection

_MARKER = re.compile(r" ?\[(\d+)\]")


def only_markers(text: str, numbers: Collection[int]) -> str:
    """Removes the other markers, and any that removing them has formed."""
    kept = set(map(str, numbers))
    while (cleaned := _MARKER.sub(lambda marker: marker[0] if marker[1] in kept else "", text)) != text:
        text = cleaned
    return text


def without_lookalikes(text: str) -> str:
    """A document's own "[12]" becomes "(12)", so that nobody takes it for a marker."""
    return re.sub(r"\[(\d[\d,;\s–-]*)\]", r"(\1)", text)
