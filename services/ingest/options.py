"""What the readers need of the settings. A parser process gets these, and so need not load the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from citebus.errors import past_limit

if TYPE_CHECKING:
    from citebus.settings import Settings

_WORD = re.compile(r"[^\W_]+")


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

    def bounded(self, text: str) -> str:
        """A word is a token at least, so this refuses a huge text without the work of chunking it."""
        if next(islice(_WORD.finditer(text), self.chunks * self.chunk_tokens, None), None):
            raise past_limit("The document", self.chunks, "chunks", "chunks")
        return text


def options_from(settings: "Settings") -> dict[str, Any]:
    return {
        **settings.ingest.model_dump(include={"legacy_encoding", "ocr_languages", "chunk_tokens"}),
        **settings.limits.model_dump(include={"unpacked_bytes", "pages", "chunks"}),
    }
