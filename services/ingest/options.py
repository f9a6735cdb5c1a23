"""What the readers need of the settings. A parser process gets these, and so need not load the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citebus.settings import Settings


@dataclass(frozen=True)
class Options:
    legacy_encoding: str
    ocr_languages: str
    chunk_tokens: int
    unpacked_bytes: int
    pages: int
    chunks: int
    # Told how far a slow reader is.
    report: Callable[[str], None] = lambda _: None


def options_from(settings: "Settings") -> dict[str, Any]:
    return {
        **settings.ingest.model_dump(include={"legacy_encoding", "ocr_languages", "chunk_tokens"}),
        **settings.limits.model_dump(include={"unpacked_bytes", "pages", "chunks"}),
    }
