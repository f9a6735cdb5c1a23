"""What exports call each field, and a paper from a record with such names."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from citebus.v1.papers_pb2 import Author, Paper

from .cleaning import BadRecordError, make_paper, page_range, year_in
from .embase import in_source
from .people import author, authors_in, named, person

# In lower case, and without spaces or punctuation. Of two that a record has, the earlier one counts.
# The two-letter ones are those of Web of Science. Those that start with "authorships", "biblio" or
# "primarylocation" are OpenAlex's.
_SYNONYMS = {
    "id": "id recordid key citationkey citekey paperid docid refid recordnumber recno uid eid ut utuniquewosid "
    "accessionnumber covidence embaseaccessionid pui",
    "title": "title articletitle documenttitle papertitle primarytitle titleprimary itemtitle ti displayname",
    "authors": "authorfullnames af authors author authornames authorlist authorsprimary authorshipsauthordisplayname "
    "authorshipsrawauthorname creators creator au groupauthors",
    "year": "year publicationyear pubyear yearpublished publishedyear py issued date publicationdate published pubdate "
    "dateofpublication pubdatefreeform",
    "venue": "journal venue journaltitle journalname publicationtitle sourcetitle containertitle journalbook booktitle "
    "periodicalfull primarylocationsourcedisplayname primarylocationdisplayname hostvenuedisplayname secondarytitle "
    "titlesecondary periodicalabbrev so publication conferencename conference howpublished school institution source",
    "abstract": "abstract abstractnote abstracttext ab text summary description",
    "kind": "entrytype itemtype type documenttype referencetype publicationtype dt pt",
    "volume": "volume vol vl bibliovolume",
    "issue": "issue number is biblioissue",
    "pages": "pages page pagerange pagination",
    "first_page": "pagestart startpage firstpage bibliofirstpage bp artno articlenumber ar",
    "last_page": "pageend endpage lastpage bibliolastpage otherpages ep",
    "doi": "doi di doilink idsdoi",
    "pmid": "pmid pubmedid medlinepmid idspmid pm",
    "pmcid": "pmcid idspmcid",
    "arxiv": "arxiv arxivid",
    "url": "url link fulltextlink primarylocationlandingpageurl",
    "citations": "citationcount citedby citedbycount timescited timescitedalldatabases timescitedwoscore citations tc",
    "keywords": "keywords keyword authorkeywords manualtags keywordsdisplayname de",
    "publisher": "publisher pu primarylocationsourcehostorganizationname",
    "retracted": "retracted isretracted",
    "note": "note notes extra publicationtypes pubtypes",
    "citation": "citation",
}
_MEANING = {word: (field, rank) for field, words in _SYNONYMS.items() for rank, word in enumerate(words.split())}
_MISSING = "", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "-"
# PubMed's CSV has these only inside "Lancet. 2014 Jan 11;383(9912):146-55. doi: …".
_CITATION = re.compile(r";(?P<volume>[^():;.]+)(?:\((?P<issue>[^)]*)\))?:(?P<pages>[^.\s]+)")


@lru_cache(maxsize=1024)
def meaning(column: str) -> tuple[str, int] | None:
    """The field that a column holds, and how good a source of it the column is; 0 is the best."""
    return _MEANING.get(re.sub(r"[^a-z0-9]", "", column.lower().replace("(s)", "s")))


def from_columns(record: Mapping[str, Any]) -> tuple[str, Paper]:
    """Its id, which may be empty, and the paper. Values are text, or have the shapes of CSL-JSON."""
    given = {column: value for column, value in record.items() if not is_missing(value)}
    known = [(found, value) for column, value in given.items() if (found := meaning(column))]
    values = {field: value for (field, _), value in sorted(known, key=lambda each: -each[0][1])}
    if "authors" in values and not isinstance(values["authors"], str | list):
        raise BadRecordError("its authors are neither text nor a list")
    if isinstance(values.get("title"), dict):
        raise BadRecordError("its title is not text")
    values = _with_source(values, given)
    text = {field: _text(value) for field, value in values.items()}
    if cited := _CITATION.search(text.get("citation", "")):
        text = cited.groupdict("") | text
    paper = make_paper(
        text.get("title"),
        authors=_authors(values.get("authors", "")),
        year=year_in(values.get("year")),
        pages=text.get("pages") or page_range(text.get("first_page"), text.get("last_page")),
        ids={name: text.get(name) for name in ("doi", "pmid", "pmcid", "arxiv")},
        retracted=text.get("retracted", "").lower() in ("retracted", "true", "yes", "y", "1"),
        labels=[line for (field, _), value in known if field in ("kind", "note") for line in _lines(value)],
        keywords=_keywords(values.get("keywords", "")),
        citations=text.get("citations"),
        abstract=text.get("abstract"),
        kind=text.get("kind"),
        url=text.get("url"),
        venue=text.get("venue"),
        volume=text.get("volume"),
        issue=text.get("issue"),
        publisher=text.get("publisher"),
    )
    return text.get("id") or paper.ids.get("pmid", ""), paper


def _with_source(values: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Embase has the journal, year, volume and pages in one column. Columns of their own count first."""
    source = next((value for column, value in given.items() if column.strip().lower() == "source"), "")
    parts = in_source(source) if isinstance(source, str) else {}
    if "first_page" in values:
        parts.pop("pages", None)
    own = {field: value for field, value in values.items() if not (field in parts and value is source)}
    return parts | own


def is_missing(value: object) -> bool:
    """R and pandas write a word where a value is missing."""
    return value in (None, []) or (isinstance(value, str | float) and str(value).strip() in _MISSING)


def _text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    if isinstance(value, dict):
        return str(value.get("name") or "")
    # A spreadsheet holds each number as a float.
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def _lines(value: object) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list) else [value])]


def _authors(value: str | list[Any]) -> Iterator[Author]:
    if isinstance(value, str):
        yield from authors_in(value)
        return
    for each in value:
        if isinstance(each, Author):
            yield each
        elif not isinstance(each, dict):
            yield from named([str(each or "")])
        elif each.get("family"):
            family = f"{each.get('non-dropping-particle') or ''} {each['family']}"
            yield person(family, f"{each.get('given') or ''} {each.get('dropping-particle') or ''}")
        else:
            yield Author(family=str(each["literal"])) if each.get("literal") else author(str(each.get("name") or ""))


def _keywords(value: object) -> list[str]:
    if isinstance(value, list):
        return [_text(each) for each in value]
    return str(value).split(next((separator for separator in ";|" if separator in str(value)), ","))


def joined_keywords(paper: Paper) -> str:
    """With commas, as is usual, unless a keyword holds one."""
    if any("," in keyword or "|" in keyword for keyword in paper.keywords):
        return "; ".join(paper.keywords) + ";"
    return ", ".join(paper.keywords)
