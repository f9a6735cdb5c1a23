"""What the readers need of the settings. A parser process gets these, and so need not load the rest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from citebus.settings import Settings


@dataclass(frozen=True)
class Options:
    legacy_encoding: str
    ocr_languages: str
    unpacked_bytes: int
    pages: int
    chunks: int
    chunk_tokens: int

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        ingest, limits = settings.ingest, settings.limits
        return cls(
            legacy_encoding=ingest.legacy_encoding,
            ocr_languages=ingest.ocr_languages,
            unpacked_bytes=limits.unpacked_bytes,
            pages=limits.pages,
            chunks=limits.chunks,
            chunk_tokens=ingest.chunk_tokens,
        )

    def report(self, detail: str) -> None:
        """How far a slow reader is. A parser process passes it on."""
