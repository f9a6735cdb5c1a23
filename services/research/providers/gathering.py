"""Asks the providers side by side. One that fails is a warning, and what it had given is kept."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from citebus.bus.endpoints import SEARCH_LIBRARY
from citebus.errors import AuthenticationError, CitebusError, InvalidInputError, NotFoundError, UnavailableError
from citebus.kit import Context, Host
from citebus.runtime.tasks import together
from citebus.settings import ProviderSettings, ResearchSettings
from citebus.v1.papers_pb2 import Brief, LibrarySearch, Paper, Papers, ProviderLog, ReferenceFiles, SearchLog
from citebus.v1.research_settings_pb2 import PaperRetrievalSettings

from ..analysis.questions import keywords_of
from ..cache import Cache
from ..formats.cleaning import BadRecordError
from ..formats.reading import read_files
from . import library
from .api import Api, Credentials, ProviderError, Search
from .arxiv import Arxiv
from .crossref import Crossref
from .europe_pmc import EuropePmc
from .fetching import Fetcher
from .openalex import OpenAlex
from .pubmed import PubMed
from .semantic_scholar import SemanticScholar

if TYPE_CHECKING:
    from httpx2 import AsyncClient

APIS: tuple[type[Api], ...] = OpenAlex, SemanticScholar, Arxiv, Crossref, EuropePmc, PubMed
FILES, LIBRARY = "files", "library"


def make_fetchers(settings: ResearchSettings, cache: Cache) -> dict[str, Fetcher]:
    fetchers = {}
    for kind in APIS:
        own = _own(settings, kind.name)
        credentials = Credentials(own.api_key.get_secret_value().strip() if own.api_key else "", settings.mailto)
        fetchers[kind.name] = Fetcher(kind(credentials), own, settings, cache)
    return fetchers


def _own(settings: ResearchSettings, name: str) -> ProviderSettings:
    return next((own for each, own in settings.providers.items() if each == name), ProviderSettings())


@dataclass
class Gathering:
    host: Host
    fetchers: dict[str, Fetcher]
    context: Context
    brief: Brief
    files: ReferenceFiles
    settings: PaperRetrievalSettings
    _found: dict[str, list[Paper]] = field(default_factory=dict)

    async def run(self) -> Papers:
        self._found = {name: [] for name in self._chosen()}
        if not self._found:
            raise InvalidInputError("No provider is switched on. Give --papers FILE, or name one with --provider.")
        places = asyncio.Semaphore(self.settings.concurrency_limit)
        logs = await together(self._ask(name, places) for name in self._found)
        papers = [paper for found in self._found.values() for paper in found]
        failures = [f"{each.provider}: {each.error}" for each in logs if each.error]
        if not papers and len(failures) == len(logs):
            raise UnavailableError(f"Every provider failed, so there is nothing to report. {' '.join(failures)}")
        if not papers:
            empty = ", ".join(each.provider for each in logs if not each.error)
            raise NotFoundError(
                f"No paper was found in: {empty}. Try other words or years. {' '.join(failures)}".strip()
            )
        for each in logs:
            if each.error:
                self.context.warn(f"The provider {each.provider} failed. {each.error}", partial=True)
        return Papers(papers=papers, log=SearchLog(providers=logs, found=len(papers)))

    def _chosen(self) -> list[str]:
        """With files, no other provider is asked unless the run names it. The deployment's "off" is final."""
        chosen = []
        for name in *self.fetchers, FILES, LIBRARY:
            switch, allowed = getattr(self.settings.providers, name), _own(self.host.settings.research, name).enabled
            usual = name in self.fetchers and self.fetchers[name].api.is_on_by_default if allowed is None else allowed
            unasked = name == FILES if self.files.files else usual and name != FILES
            wanted = switch.enabled if switch.HasField("enabled") else unasked
            if wanted and allowed is False:
                if name == FILES or switch.HasField("enabled"):
                    self.context.warn(f"The provider {name} is switched off in this deployment.")
            elif wanted:
                chosen.append(name)
        return chosen

    async def _ask(self, name: str, places: asyncio.Semaphore) -> ProviderLog:
        log, seconds = ProviderLog(provider=name), self.settings.provider_seconds
        async with places:
            if name == FILES:
                await self._read_files(log)
            else:
                try:
                    async with asyncio.timeout(seconds):
                        await (self._search_library(log) if name == LIBRARY else self._search_api(log))
                except TimeoutError:
                    log.error = f"It was stopped after {seconds:g} seconds (retrieval.provider_seconds)."
                except AuthenticationError:
                    raise
                except (ProviderError, CitebusError) as error:
                    log.error = str(error)
        log.found = len(self._found[name])
        await self.context.progress(f"{name}: {log.found:,} found. {log.error}".strip())
        return log

    async def _read_files(self, log: ProviderLog) -> None:
        reading = await asyncio.to_thread(read_files, self.files, self.host.settings)
        for warning in reading.warnings:
            self.context.warn(warning)
        log.searched, log.queries[:] = len(reading.papers), [self.brief.subject]
        self._found[FILES] = reading.papers

    async def _search_library(self, log: ProviderLog) -> None:
        log.queries.extend([self.brief.subject, *self.brief.variants, *self.brief.sub_questions])
        run = self.context.run
        search = LibrarySearch(run_id=run.id, queries=log.queries, limit=self.settings.per_provider_limit)
        reply = await self.host.call(SEARCH_LIBRARY.at(run.gateway), search)
        log.error = " ".join(reply.warnings)
        for document in reply.documents:
            try:
                self._found[LIBRARY].append(library.paper_of(document))
            except BadRecordError as error:
                self.context.warn(f"The document {document.name} was left out: {error}.")

    async def _search_api(self, log: ProviderLog) -> None:
        found, seen = self._found[log.provider], set[str]()
        async with await asyncio.to_thread(_client) as client:
            for query in self._plain_queries()[: self.settings.queries_per_provider]:
                log.queries.append(query)
                async for paper in self._results(self.fetchers[log.provider], client, query):
                    if paper.origins[0].id not in seen:
                        seen.add(paper.origins[0].id)
                        found.append(paper)

    async def _results(self, fetcher: Fetcher, client: "AsyncClient", query: str) -> AsyncIterator[Paper]:
        left = self.settings.per_provider_limit
        search = Search(query, self.brief.year_from, self.brief.year_to, min(left, fetcher.api.largest_page))
        async with aclosing(fetcher.api.pages(search, partial(fetcher.get, client))) as pages:
            async for page in pages:
                for paper in page[:left]:
                    yield paper
                if not page or (left := left - len(page)) <= 0:
                    break

    def _plain_queries(self) -> list[str]:
        """An LLM may word a variant as a question."""
        variants = (keywords_of(each) if each.endswith("?") else each for each in self.brief.variants)
        return list(dict.fromkeys([self.brief.keywords or self.brief.subject, *variants]))


def _client() -> "AsyncClient":
    """Slow, for its import and its certificates. It follows no redirect, which could take a key to another host."""
    import httpx2

    return httpx2.AsyncClient(headers={"user-agent": f"citebus/{version('citebus')}"}, timeout=None)
