"""What storing a file takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedReader, BytesIO

OnProgress = Callable[[str], None]
# Opens the bytes, once for each attempt.
Content = Callable[[], BufferedReader | BytesIO]


@dataclass(frozen=True)
class Ingested:
    name: str
    document_id: str
    # "added", "replaced", "metadata" or "none".
    change: str
    warnings: list[str]
    # Of a JSON Lines file: the change to each record's document, by its name, and what is wrong with the other lines.
    records: dict[str, str] = field(default_factory=dict)
    bad_lines: list[tuple[int, str]] = field(default_factory=list)
