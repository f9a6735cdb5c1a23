import json
import re
from collections.abc import AsyncGenerator
from typing import Any

from citebus.v1.papers_pb2 import Paper

from ..formats.cleaning import make_paper, page_range
from ..formats.people import named
from .api import Api, Get, Search

_FIELDS = "id,doi,title,publication_year,ids,primary_location,type,authorships,cited_by_count,biblio,is_retracted"


class OpenAlex(Api):
    name = "openalex"
    public_url = "https://api.openalex.org"
    is_on_by_default = True

    @property
    def seconds_between_requests(self) -> float:
        return 0.1

    @property
    def own_parameters(self) -> dict[str, str]:
        return {"api_key": self.credentials.api_key, "mailto": self.credentials.mailto}

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        parameters = {
            # It refuses wildcards, and gives the other signs a meaning.
            "search": " ".join(re.sub(r'[?*|!"~()]', " ", search.query).split()),
            "filter": search.has_years and "publication_year:{}-{}".format(*search.years),
            "select": f"{_FIELDS},abstract_inverted_index",
            "per_page": search.page_size,
        }
        cursor = "*"
        while cursor:
            papers, cursor = await get("/works", parameters | {"cursor": cursor}, self._page)
            yield papers

    def _page(self, body: bytes) -> tuple[list[Paper], str]:
        reply = json.loads(body)
        return self.papers(reply["results"], _paper), reply["meta"].get("next_cursor") or ""


def _paper(work: dict[str, Any]) -> tuple[str, Paper]:
    location, biblio, ids = (work.get(name) or {} for name in ("primary_location", "biblio", "ids"))
    source = location.get("source") or {}
    names = [
        (each.get("author") or {}).get("display_name") or each.get("raw_author_name") or ""
        for each in work.get("authorships") or ()
    ]
    words = {place: word for word, places in (work.get("abstract_inverted_index") or {}).items() for place in places}
    is_talk = source.get("type") == "conference" or location.get("raw_type") == "proceedings-article"
    paper = make_paper(
        work.get("title") or work.get("display_name"),
        authors=named(names),
        year=work.get("publication_year"),
        abstract=" ".join(words[place] for place in sorted(words)),
        kind="conference" if is_talk else work.get("type"),
        venue=source.get("display_name") or location.get("raw_source_name"),
        volume=biblio.get("volume"),
        issue=biblio.get("issue"),
        pages=page_range(biblio.get("first_page"), biblio.get("last_page")),
        ids={"openalex": work["id"], "doi": work.get("doi"), "pmid": ids.get("pmid"), "pmcid": ids.get("pmcid")},
        url=location.get("landing_page_url") or work["id"],
        citations=work.get("cited_by_count"),
        retracted=bool(work.get("is_retracted")),
    )
    return paper.ids["openalex"], paper
