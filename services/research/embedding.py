"""Vectors from the dense service. A paper's is computed once, and kept under the hash of its text.

Some models give a cosine of 0.75 to texts that have nothing in common, and others give 0. So each vector is taken
relative to the model's mean over background.txt, texts on unrelated matters. Then unrelated is about 0 with any model.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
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
BATCHES_PER_EVENT = 8
_BACKGROUND = (files(__package__) / "background.txt").read_text("utf-8").splitlines()


@dataclass(frozen=True)
class Embedding:
    host: Host
    cache: Cache
    settings: SharedEmbeddingSettings
    progress: Callable[[str], Awaitable[None]] | None = None

    async def of_papers(self, papers: Sequence[Paper]) -> "Vectors":
        """Also leaves the model's own vector in each paper, for the stages that follow."""
        await self.fill(papers)
        return await self._centred(_stacked(papers))

    async def of_texts(self, texts: Sequence[str]) -> "Vectors":
        return await self._centred(await self.host.embed(texts))

    async def fill(self, papers: Sequence[Paper], seconds: float = float("inf")) -> None:
        """Gives the papers their vectors. Those that are not cached are embedded in order, until the time is up."""
        if lacking := [paper for paper in papers if not paper.vector]:
            model = (await self.host.call(EMBED, EmbedRequest())).model_digest
            keys = [key_of(model, self._text(paper)) for paper in lacking]
            known = await self.cache.get(keys)
            for paper, key in zip(lacking, keys, strict=True):
                paper.vector = known.get(key, b"")
            waiting = [pair for pair in zip(lacking, keys, strict=True) if not pair[0].vector]
            await self._compute(waiting, time.monotonic() + seconds)

    async def _centred(self, vectors: "Vectors") -> "Vectors":
        background = [Paper(title=text) for text in _BACKGROUND]
        await self.fill(background)
        centred = vectors - _stacked(background).mean(axis=0)
        unit: Vectors = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        return unit

    async def _compute(self, waiting: list[tuple[Paper, bytes]], deadline: float) -> None:
        size = self.settings.batch_size
        for start in range(0, len(waiting), size):
            if time.monotonic() >= deadline:
                return
            if self.progress and len(waiting) > size and start % (size * BATCHES_PER_EVENT) == 0:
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


def _stacked(papers: Sequence[Paper]) -> "Vectors":
    return np.stack([np.frombuffer(paper.vector, "<f4") for paper in papers])
