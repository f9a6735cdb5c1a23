import json
from collections.abc import AsyncGenerator
from typing import Any

from citebus.v1.papers_pb2 import Author, Paper

from ..formats.cleaning import make_paper
from ..formats.people import person
from .api import Api, Get, Search


class Crossref(Api):
    name = "crossref"
    public_url = "https://api.crossref.org"
    takes_one_connection = True

    @property
    def seconds_between_requests(self) -> float:
        return 1 / 3 if self.credentials.mailto else 1

    @property
    def own_parameters(self) -> dict[str, str]:
        return {"mailto": self.credentials.mailto}

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        years = search.has_years and "from-pub-date:{},until-pub-date:{}".format(*search.years)
        parameters = {"query": search.query, "filter": years, "rows": search.page_size}
        # By offset: a cursor lasts five minutes, and stays the same from page to page, so it can't be cached.
        offset, total = 0, 1
        while offset < total:
            papers, total = await get("/works", parameters | {"offset": offset}, self._page)
            offset += search.page_size
            yield papers

    def _page(self, body: bytes) -> tuple[list[Paper], int]:
        message = json.loads(body)["message"]
        return self.papers(message["items"], _paper), int(message["total-results"])

    def complaint(self, body: Any) -> str:
        return " ".join(each["message"] for each in body["message"])


def _paper(item: dict[str, Any]) -> tuple[str, Paper]:
    title, subtitle, venue = (next(iter(item.get(name) or ()), "") for name in ("title", "subtitle", "container-title"))
    host = next((each.get("name") for each in item.get("institution") or ()), "")
    return item["DOI"], make_paper(
        f"{title}: {subtitle}" if title and subtitle.lower() not in title.lower() else title,
        authors=map(_author, item.get("author") or ()),
        year=(item.get("issued") or {}).get("date-parts"),
        abstract=item.get("abstract"),
        kind=item.get("type"),
        venue=venue or host,
        volume=item.get("volume"),
        issue=item.get("issue"),
        pages=item.get("page") or item.get("article-number"),
        publisher=item.get("publisher"),
        ids={"doi": item["DOI"]},
        url=item.get("URL"),
        citations=item.get("is-referenced-by-count"),
        retracted=any(each.get("type") == "retraction" for each in item.get("updated-by") or ()),
    )


def _author(name: dict[str, Any]) -> Author:
    return person(name.get("family") or name.get("name") or "", name.get("given") or "")
