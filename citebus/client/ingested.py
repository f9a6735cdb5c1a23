"""What storing a file takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedReader, BytesIO
from typing import Literal

OnProgress = Callable[[str], None]
# What an upload does when a document from elsewhere has its name. documents.proto describes each choice.
OnClash = Literal["", "keep_both", "replace", "refuse"]
# Opens the bytes, once for each attempt.
Content = Callable[[], BufferedReader | BytesIO]


@dataclass(frozen=True)
class Listener:
    """Who is told how a job goes. `on_progress` hears everything, and `on_wait` only why the job cannot go on."""

    on_progress: OnProgress | None = None
    on_wait: OnProgress | None = None

    def tell(self, detail: str, *, waiting: bool = False) -> None:
        if self.on_progress:
            self.on_progress(detail)
        if self.on_wait and waiting:
            self.on_wait(detail)


@dataclass(frozen=True)
class Ingested:
    # The name that it is stored under, which is not the file's if a document from elsewhere had that first.
    name: str
    document_id: str
    # "added", "replaced", "metadata" or "none".
    change: str
    warnings: list[str]
    # Of a JSON Lines file: the change to each record's document, by its name, and what is wrong with the other lines.
    records: dict[str, str] = field(default_factory=dict)
    bad_lines: list[tuple[int, str]] = field(default_factory=list)
