"""Vectors from the dense service. A paper's is computed once, and kept under the hash of its text."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from citebus.bus.endpoints import EMBED
from citebus.kit import Host
from citebus.runtime.times import DAY
from citebus.v1.endpoints_pb2 import PRIORITY_UPLOAD, EmbedRequest
from citebus.v1.papers_pb2 import Paper
from citebus.v1.research_settings_pb2 import SharedEmbeddingSettings

from .cache import Cache, key_of

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

KEPT_SECONDS = 90 * DAY


@dataclass(frozen=True)
class Embedding:
    host: Host
    cache: Cache
    settings: SharedEmbeddingSettings
    progress: Callable[[str], Awaitable[None]] | None = None

    async def of_papers(self, papers: Sequence[Paper]) -> "Vectors":
        """Also leaves each vector in its paper, for the stages that follow."""
        if lacking := [paper for paper in papers if not paper.vector]:
            model = (await self.host.call(EMBED, EmbedRequest())).model_digest
            keys = [key_of(model, self._text(paper)) for paper in lacking]
            known = await self.cache.get(keys)
            for paper, key in zip(lacking, keys, strict=True):
                paper.vector = known.get(key, b"")
            await self._compute([pair for pair in zip(lacking, keys, strict=True) if not pair[0].vector])
        return np.stack([np.frombuffer(paper.vector, "<f4") for paper in papers])

    async def _compute(self, waiting: list[tuple[Paper, bytes]]) -> None:
        size = self.settings.batch_size
        for start in range(0, len(waiting), size):
            if self.progress and len(waiting) > size:
                await self.progress(f"Embedding: {start:,} of {len(waiting):,} papers.")
            batch = waiting[start : start + size]
            # Behind the searches, which someone is waiting for.
            request = EmbedRequest(texts=[self._text(paper) for paper, _ in batch], priority=PRIORITY_UPLOAD)
            reply = await self.host.call(EMBED, request)
            for (paper, _), vector in zip(
                batch, np.frombuffer(reply.values, "<f4").reshape(len(batch), -1), strict=True
            ):
                paper.vector = vector.tobytes()
            # Nothing of a library's document may outlive it.
            await self.cache.put(
                {key: paper.vector for paper, key in batch if "document" not in paper.ids}, KEPT_SECONDS
            )

    def _text(self, paper: Paper) -> str:
        return f"{paper.title.rstrip('.')}. {paper.abstract}"[: self.settings.characters]
