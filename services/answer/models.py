"""The answer service's models."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citebus.kit import Host
from citebus.models.entailment import Entailment, lazy_entailment
from citebus.models.lazy import Lazy
from citebus.models.loading import Scoring, load_cross_encoder
from citebus.models.reader import Reader, lazy_reader


@dataclass(frozen=True)
class Models:
    # Its own copy of the reranker's model, so that answers go on while the rerank service is down.
    relevance: Scoring
    reader: Lazy[Reader]
    entailment: Lazy[Entailment]


@asynccontextmanager
async def open_models(host: Host) -> AsyncIterator[Models]:
    settings = host.settings.models
    async with lazy_reader(settings) as reader, lazy_entailment(settings) as entailment:
        yield Models(await asyncio.to_thread(load_cross_encoder, settings), reader, entailment)
