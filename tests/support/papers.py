"""Made-up papers on sleep and memory, and a server that plays the scholarly APIs."""

import asyncio
import json
import time
import zlib
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from aiohttp import web

from citebus.services.research.formats.reading import read_files
from citebus.settings import Settings
from citebus.v1.papers_pb2 import PackedFile, ReferenceFiles
from tests.support.web import web_server

TOPIC = "sleep and memory"
SHARED = Path(__file__).parents[3] / "shared" / "data"
APIS = "openalex", "semantic_scholar", "arxiv", "crossref", "europe_pmc", "pubmed"
HANG, CUT_OFF = object(), object()

_PAPERS = [
    (
        2011,
        "Sleep deprivation impairs working memory in night nurses",
        "BACKGROUND: The cost of sleep deprivation to memory remains unclear. METHODS: In a cohort study we tested 80 "
        "nurses. CONCLUSIONS: Sleep deprivation reduced working memory accuracy in nurses.",
    ),
    (
        2012,
        "Working memory after sleep deprivation in pilots",
        "We kept 40 pilots awake for one night. We found that sleep deprivation reduced working memory accuracy in "
        "pilots. The study was limited by its small sample.",
    ),
    (
        2013,
        "Total sleep deprivation and working memory in students",
        "Students were randomly assigned to a night awake or asleep. We found that sleep deprivation had no effect on "
        "working memory accuracy in students.",
    ),
    (
        2014,
        "Caffeine, sleep deprivation and memory lapses",
        "We analysed the Night Work Survey. Our results show that caffeine prevents memory lapses after sleep "
        "deprivation. Further studies are needed to find the right dose.",
    ),
    (
        2020,
        "Sleep spindles predict memory consolidation",
        "We recorded EEG in 30 adults. We show that sleep spindles (SS) improve overnight memory consolidation. "
        "Whether they can be trained remains unknown.",
    ),
    (
        2021,
        "Hippocampal replay during sleep spindles in rats",
        "We recorded hippocampal cells in rats. We found that replay during sleep spindles is required for memory "
        "consolidation of places.",
    ),
    (
        2022,
        "Sounds that boost sleep spindles strengthen memory consolidation",
        "We played tones while we recorded EEG. Our data show that stronger sleep spindles enhance memory "
        "consolidation of word pairs.",
    ),
    (
        2023,
        "Sleep spindles and memory consolidation in old age",
        "We used the UK Biobank. We found that fewer sleep spindles are associated with poorer memory consolidation.",
    ),
    (2019, "Corrosion of steel bridges in salt air", "We inspected 12 bridges. We found that paint reduces rust."),
]
PAPERS = [
    {"id": f"p{n}", "title": title, "abstract": abstract, "year": year, "journal": "Test Journal"}
    | {"authors": f"Author{n}, A.; Writer, B.", "doi": f"10.5555/{n}"}
    for n, (year, title, abstract) in enumerate(_PAPERS, 1)
]


def papers_file(folder, papers=(*PAPERS, PAPERS[0] | {"id": "again", "doi": ""})):
    path = folder / "papers.jsonl"
    path.write_text("".join(json.dumps(paper) + "\n" for paper in papers))
    return path


def read(content, name="refs", **settings):
    data = content.encode() if isinstance(content, str) else content
    return read_files(ReferenceFiles(files=[PackedFile(name=name, data=zlib.compress(data))]), Settings(**settings))


def shared(path):
    if not SHARED.is_dir():
        pytest.skip("the public data is not in ../shared")
    return SHARED / path


def statements(report):
    lists = [
        value for field, value in report.ListFields() if field.message_type and field.message_type.name == "Statement"
    ]
    return [each for found in (*lists, *(theme.findings for theme in report.themes)) for each in found]


def assert_traced(report):
    assert all(each.quotes for each in statements(report))
    for quote in (quote for each in statements(report) for quote in each.quotes):
        assert report.papers[quote.paper - 1].abstract[quote.start : quote.end] == quote.text != ""


def openalex_page(papers, cursor=None):
    def work(paper):
        places = defaultdict(list)
        for place, word in enumerate(paper["abstract"].split()):
            places[word].append(place)
        facts = {"id": f"https://openalex.org/W{paper['id'][1:]}", "doi": f"https://doi.org/{paper['doi']}"}
        facts |= {"title": paper["title"], "publication_year": paper["year"], "abstract_inverted_index": places}
        return facts | {"is_retracted": paper.get("retracted", False)}

    return {"meta": {"next_cursor": cursor}, "results": [work(paper) for paper in papers]}


class ProviderServer:
    def __init__(self):
        # For each provider, its replies in turn; the last one repeats. A reply is a body, or (status, body, headers).
        self.replies = {}
        self.requests = defaultdict(list)
        self.times = defaultdict(list)
        self.disconnected = asyncio.Event()

    def settings(self, own=None, **research):
        """Every provider is at this server, with no pause between requests."""
        providers = {name: {"base_url": f"{self.url}/{name}", "seconds_between_requests": 0} for name in APIS}
        for name, values in (own or {}).items():
            providers[name] = providers.get(name, {}) | values
        return {"providers": providers, "public_apis": False, "cache_hours": 0, "attempts": 2} | research

    async def answer(self, request):
        name = request.match_info["provider"]
        self.requests[name].append(request)
        self.times[name].append(time.monotonic())
        replies = self.replies.get(name, [(404, b"", {})])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply is HANG:
            try:
                await asyncio.Event().wait()
            finally:
                self.disconnected.set()
        if reply is CUT_OFF:
            response = web.StreamResponse(headers={"content-length": "9999"})
            await response.prepare(request)
            await response.write(b'{"results": [')
            request.transport.close()
            return response
        status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
        return web.Response(status=status, body=body if isinstance(body, bytes) else json.dumps(body), headers=headers)


@asynccontextmanager
async def provider_server():
    server = ProviderServer()
    async with web_server([web.get("/{provider}/{path:.*}", server.answer)]) as server.url:
        yield server
