import re
from collections.abc import AsyncGenerator
from typing import Any
from xml.etree import ElementTree

from citebus.v1.papers_pb2 import Paper

from ..analysis.phrases import STOPWORDS
from ..formats.cleaning import make_paper
from ..formats.people import named
from ..formats.pubmed_xml import text_at
from .api import Api, Get, ProviderError, Search


class Arxiv(Api):
    name = "arxiv"
    public_url = "https://export.arxiv.org"
    takes_one_connection = True

    @property
    def seconds_between_requests(self) -> float:
        return 3

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        # Bare words would be ORed.
        words = re.findall(r"\w+", search.query)
        terms = [f"all:{word}" for word in [word for word in words if word.lower() not in STOPWORDS] or words]
        terms += ["submittedDate:[{}01010000 TO {}12312359]".format(*search.years)] * search.has_years
        parameters = {"search_query": " AND ".join(terms), "max_results": search.page_size, "sortBy": "relevance"}
        start, total = 0, 1
        while start < total:
            papers, total = await get("/api/query", parameters | {"start": start}, self._page)
            start += search.page_size
            yield papers

    def _page(self, body: bytes) -> tuple[list[Paper], int]:
        if error := self.complaint(body):
            raise ProviderError(f"It refused the query ({error[:200]}).")
        feed = ElementTree.fromstring(body)
        return self.papers(feed.iterfind("{*}entry"), _paper), int(text_at(feed, "{*}totalResults"))

    def complaint(self, body: Any) -> str:
        """An error comes as an entry of the feed, and not always with an error's status."""
        entries = ElementTree.fromstring(body).iterfind("{*}entry")
        return "".join(text_at(entry, "{*}summary") for entry in entries if "/api/errors" in text_at(entry, "{*}id"))


def _paper(entry: ElementTree.Element) -> tuple[str, Paper]:
    link = text_at(entry, "{*}id")
    paper = make_paper(
        text_at(entry, "{*}title"),
        authors=named([text_at(each, "{*}name") for each in entry.iterfind("{*}author")]),
        year=text_at(entry, "{*}published"),
        abstract=text_at(entry, "{*}summary"),
        kind="preprint",
        venue="arXiv",
        ids={"arxiv": link, "doi": text_at(entry, "{*}doi")},
        url=link.replace("http:", "https:"),
    )
    return paper.ids.get("arxiv", link), paper
