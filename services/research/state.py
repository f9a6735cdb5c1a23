"""What a replica's handlers share."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citebus.kit import Context, Host
from citebus.models.entailment import Entailment, lazy_entailment
from citebus.models.lazy import Lazy
from citebus.models.loading import Scoring, load_cross_encoder
from citebus.models.reader import Reader, lazy_reader
from citebus.v1.papers_pb2 import Paper, Papers
from citebus.v1.research_settings_pb2 import SharedSettings

from .cache import Cache
from .embedding import Embedding
from .providers.fetching import Fetcher
from .providers.gathering import make_fetchers

# The gateway sets each stage's timeout from the settings. This one is for a fallback.
TIMEOUT = 300


@dataclass(frozen=True)
class Research:
    host: Host
    cache: Cache
    fetchers: dict[str, Fetcher]
    reader: Lazy[Reader]
    entailment: Lazy[Entailment]
    relevance: Lazy[Scoring]

    def embedding(self, shared: SharedSettings, context: Context | None = None) -> Embedding:
        return Embedding(self.host, self.cache, shared.embedding, context.progress if context else None)


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Research]:
    cache = Cache(host.settings.data_dir / "cache")
    fetchers, models = make_fetchers(host.settings.research, cache), host.settings.models
    relevance = Lazy(lambda: asyncio.to_thread(load_cross_encoder, models), "CITEBUS_MODELS__RERANKING")
    async with lazy_reader(models) as reader, lazy_entailment(models) as entailment, relevance:
        yield Research(host, cache, fetchers, reader, entailment, relevance)


def this_year() -> int:
    return time.gmtime().tm_year


def keeping(kept: Iterable[Paper], of: Papers) -> Papers:
    """The list with only these papers, numbered afresh, so that any stage can be the last to change it."""
    papers = Papers(papers=kept, log=of.log)
    for number, paper in enumerate(papers.papers, 1):
        paper.number = number
    papers.log.kept = len(papers.papers)
    return papers
