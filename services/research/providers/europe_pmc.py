import json
import re
from collections.abc import AsyncGenerator
from typing import Any

from citebus.v1.papers_pb2 import Author, Paper

from ..formats.cleaning import make_paper
from ..formats.people import author, authors_in, person
from .api import Api, Get, Search


def plain_words(query: str) -> str:
    """Without what Europe PMC and PubMed would read as fields, groups or operators."""
    return " ".join(re.findall(r"\w+(?:[-.']\w+)*", query.lower()))


class EuropePmc(Api):
    name = "europe_pmc"
    public_url = "https://www.ebi.ac.uk/europepmc/webservices/rest"

    @property
    def seconds_between_requests(self) -> float:
        return 0.2

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        query = plain_words(search.query)
        if search.has_years:
            query = "({}) AND PUB_YEAR:[{} TO {}]".format(query, *search.years)
        parameters = {"query": query, "format": "json", "resultType": "core", "pageSize": search.page_size}
        cursor, last = "*", ""
        while cursor not in ("", last):
            last = cursor
            papers, cursor = await get("/search", parameters | {"cursorMark": cursor}, self._page)
            yield papers

    def _page(self, body: bytes) -> tuple[list[Paper], str]:
        reply = json.loads(body)
        return self.papers(reply["resultList"]["result"], _paper), reply.get("nextCursorMark") or ""


def _paper(item: dict[str, Any]) -> tuple[str, Paper]:
    place, kinds = item.get("journalInfo", {}), item.get("pubTypeList", {}).get("pubType", ())
    listed = [_author(each) for each in item.get("authorList", {}).get("author", ())]
    return item["id"], make_paper(
        item.get("title"),
        authors=listed or authors_in(item.get("authorString", "").rstrip(".")),
        year=item.get("pubYear"),
        abstract=item.get("abstractText"),
        kind="preprint" if item.get("source") == "PPR" else "",
        venue=place.get("journal", {}).get("title") or item.get("bookOrReportDetails", {}).get("publisher"),
        volume=place.get("volume"),
        issue=place.get("issue"),
        pages=item.get("pageInfo"),
        ids={name: item.get(name) for name in ("doi", "pmid", "pmcid")},
        url=f"https://europepmc.org/article/{item.get('source')}/{item['id']}",
        citations=item.get("citedByCount"),
        labels=kinds,
        keywords=filter(None, item.get("keywordList", {}).get("keyword", ())),
    )


def _author(name: dict[str, Any]) -> Author:
    if "lastName" in name:
        return person(name["lastName"], name.get("firstName") or name.get("initials", ""))
    return Author(family=name["collectiveName"]) if "collectiveName" in name else author(name.get("fullName", ""))
