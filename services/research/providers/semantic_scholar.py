import json
from collections.abc import AsyncGenerator
from typing import Any

from citebus.v1.papers_pb2 import Paper

from ..formats.cleaning import make_paper
from ..formats.people import named
from .api import Api, Get, Search

_FIELDS = "title,abstract,authors,year,venue,journal,externalIds,citationCount,publicationTypes,url"
_IDS = {"doi": "DOI", "pmid": "PubMed", "arxiv": "ArXiv"}


class SemanticScholar(Api):
    name = "semantic_scholar"
    public_url = "https://api.semanticscholar.org"
    is_on_by_default = True

    @property
    def headers(self) -> dict[str, str]:
        return {"x-api-key": self.credentials.api_key}

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        parameters = {
            # A term with a hyphen matches nothing.
            "query": search.query.replace("-", " "),
            "year": search.has_years and "{}-{}".format(*search.years),
            "fields": _FIELDS,
            "limit": search.page_size,
        }
        offset: int | None = 0
        while offset is not None:
            papers, offset = await get("/graph/v1/paper/search", parameters | {"offset": offset}, self._page)
            yield papers

    def _page(self, body: bytes) -> tuple[list[Paper], int | None]:
        reply = json.loads(body)
        # An empty result has no data.
        return self.papers((reply.get("data") or ()) if reply["total"] else (), _paper), reply.get("next")


def _paper(item: dict[str, Any]) -> tuple[str, Paper]:
    journal, ids = item.get("journal") or {}, item.get("externalIds") or {}
    is_preprint = (journal.get("name") or "").lower() == "arxiv"
    venue = item.get("venue") or journal.get("name") or ""
    # For a conference's paper, the journal is often that of its preprint.
    place = {} if is_preprint else journal
    # It writes volume 90, issue 4 as "90 4".
    volume, _, issue = (place.get("volume") or "").strip().partition(" ")
    is_talk = "Conference" in (item.get("publicationTypes") or ())
    return item["paperId"], make_paper(
        item.get("title"),
        authors=named([each.get("name") or "" for each in item.get("authors") or ()]),
        year=item.get("year"),
        abstract=item.get("abstract"),
        kind="preprint" if "arxiv" in venue.lower() else "conference" if is_talk else "",
        venue=venue,
        volume=volume,
        issue=issue,
        pages=place.get("pages"),
        ids={name: ids.get(theirs) for name, theirs in _IDS.items()} | {"semantic_scholar": item["paperId"]},
        url=item.get("url"),
        citations=item.get("citationCount"),
    )
