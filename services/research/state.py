"""What a replica's handlers share."""

import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from citebus.kit import Context, Host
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

    def embedding(self, shared: SharedSettings, context: Context | None = None) -> Embedding:
        return Embedding(self.host, self.cache, shared.embedding, context.progress if context else None)


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Research]:
    cache = Cache(host.settings.data_dir / "cache")
    yield Research(host, cache, make_fetchers(host.settings.research, cache))


def this_year() -> int:
    return time.gmtime().tm_year


def keeping(kept: Iterable[Paper], of: Papers) -> Papers:
    """The list with only these papers, numbered afresh, so that any stage can be the last to change it."""
    papers = Papers(papers=kept, log=of.log)
    for number, paper in enumerate(papers.papers, 1):
        paper.number = number
    papers.log.kept = len(papers.papers)
    return papers
