import json
from collections.abc import AsyncGenerator
from xml.etree import ElementTree

from citebus.v1.papers_pb2 import Paper

from ..formats.columns import from_columns
from ..formats.pubmed_xml import read_pubmed, text_at
from .api import Api, Get, Search
from .europe_pmc import plain_words


class PubMed(Api):
    name = "pubmed"
    public_url = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"

    @property
    def seconds_between_requests(self) -> float:
        return 0.1 if self.credentials.api_key else 0.34

    @property
    def own_parameters(self) -> dict[str, str]:
        return {"api_key": self.credentials.api_key, "email": self.credentials.mailto}

    async def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        term = plain_words(search.query)
        if search.has_years:
            term = "({}) AND {}:{}[dp]".format(term, *search.years)
        parameters = {"db": "pubmed", "term": term, "retmax": search.page_size, "sort": "relevance", "retmode": "json"}
        start, total = 0, 1
        while start < total:
            ids, total = await get("/esearch.fcgi", parameters | {"retstart": start}, _found)
            start += search.page_size
            wanted = {"db": "pubmed", "id": ",".join(ids), "retmode": "xml"}
            yield await get("/efetch.fcgi", wanted, self._fetched) if ids else []

    def _fetched(self, body: bytes) -> list[Paper]:
        if (root := ElementTree.fromstring(body)).tag != "PubmedArticleSet":
            raise ValueError(root.tag)
        return self.papers(read_pubmed(root), lambda record: from_columns(record.values))


def _found(body: bytes) -> tuple[list[str], int]:
    """The ids, and how many there are in all. XML is the API's own format, which a mirror may keep to."""
    if body.lstrip().startswith(b"<"):
        root = ElementTree.fromstring(body)
        return [text_at(each, ".") for each in root.iterfind("IdList/Id")], int(text_at(root, "Count"))
    result = json.loads(body)["esearchresult"]
    return list(map(str, result["idlist"])), int(result["count"])
