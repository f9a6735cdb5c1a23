"""PubMed's XML, from a file or from its API."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citebus.v1.papers_pb2 import Author

from .people import person
from .records import Record


def text_at(element: Element, path: str) -> str:
    """With the text of the markup inside it."""
    found = element.find(path)
    return "" if found is None else "".join(found.itertext())


def read_pubmed(root: Element) -> Iterator[Record]:
    for number, article in enumerate(root.iter("PubmedArticle"), 1):
        sections = [(each.get("Label"), text_at(each, ".")) for each in article.iterfind(".//Abstract/AbstractText")]
        ids = {each.get("IdType"): each.text for each in article.iterfind("PubmedData/ArticleIdList/ArticleId")}
        values = {
            "pmid": text_at(article, "MedlineCitation/PMID"),
            "title": text_at(article, ".//ArticleTitle") or text_at(article, ".//VernacularTitle"),
            "author": [_author(each) for each in article.iterfind(".//Article/AuthorList/Author")],
            "year": text_at(article, ".//PubDate/Year") or text_at(article, ".//PubDate/MedlineDate"),
            "journal": text_at(article, ".//Journal/Title"),
            "volume": text_at(article, ".//JournalIssue/Volume"),
            "issue": text_at(article, ".//JournalIssue/Issue"),
            "pages": text_at(article, ".//MedlinePgn"),
            "abstract": " ".join(f"{label}: {text}" if label else text for label, text in sections),
            "doi": ids.get("doi") or text_at(article, ".//ELocationID[@EIdType='doi']"),
            "pmcid": ids.get("pmc"),
            "keywords": [text_at(each, ".") for each in article.iterfind(".//Keyword")],
            "note": [text_at(each, ".") for each in article.iterfind(".//PublicationType")],
            "retracted": article.find(".//CommentsCorrections[@RefType='RetractionIn']") is not None,
        }
        yield Record(f"article {number}", values)


def _author(element: Element) -> Author:
    return person(text_at(element, "LastName") or text_at(element, "CollectiveName"), text_at(element, "ForeName"))
