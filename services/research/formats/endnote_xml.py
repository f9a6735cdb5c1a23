"""EndNote's XML, which Zotero and Mendeley write too."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .people import named
from .pubmed_xml import text_at
from .records import Record

# For each column, the elements that may hold it, the best first.
_PATHS = {
    "id": "rec-number label accession-num",
    "title": "titles/title",
    "year": "dates/year dates/pub-dates/date",
    "journal": "periodical/full-title titles/secondary-title titles/alt-title",
    "abstract": "abstract",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages",
    "doi": "electronic-resource-num",
    "pmcid": "custom2",
    "url": "urls/related-urls/url urls/web-urls/url",
    "publisher": "publisher",
}


def read_endnote(root: Element) -> Iterator[Record]:
    for number, record in enumerate(root.iter("record"), 1):
        values = {column: _first_text(record, paths) for column, paths in _PATHS.items()}
        kind = record.find("ref-type")
        database = text_at(record, "remote-database-name") + " " + text_at(record, "remote-database-provider")
        further = {
            "type": "" if kind is None else kind.get("name", ""),
            "author": named([text_at(each, ".") for each in record.iterfind("contributors/authors/author")]),
            "keywords": [text_at(each, ".") for each in record.iterfind("keywords/keyword")],
            "pmid": text_at(record, "accession-num") if is_from_pubmed(database) else "",
        }
        yield Record(f"record {number}", values | further)


def is_from_pubmed(database: str) -> bool:
    """Then a record's accession number is its PMID."""
    return bool(re.search(r"(?i)\b(?:pubmed|medline|nlm)\b", database))


def _first_text(record: Element, paths: str) -> str:
    return next((text for path in paths.split() if (text := text_at(record, path).strip())), "")
