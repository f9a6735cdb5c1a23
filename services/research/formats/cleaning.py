"""Makes a Paper from the values of any source, so that all have one spelling."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from citebus.v1.papers_pb2 import Author, Paper

# Only known tags, since "p<0.05 and n>3" is no markup.
_INLINE = "i|b|u|em|strong|italic|bold|sub|sup|inf|scp|sc|span|tt|a|xref|ext-link|inline-formula|tex-math|monospace"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?"""
_HEADING = re.compile(r"(?i)<(?:jats:)?(?:title|h\d)>([^<>]*)</(?:jats:)?(?:title|h\d)>")
_BLOCK = re.compile(rf"(?i)</?(?:jats:)?(?:p|br|div|sec|title|list|list-item|li|ul|ol|h\d|abstract){_ATTRIBUTES}>")
_TAG = re.compile(rf"(?i)</?(?:(?:jats|mml):[\w-]+|{_INLINE}){_ATTRIBUTES}>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,8});")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_NO_ABSTRACT = re.compile(r"(?i)\W*(?:no abstract(?: is)?(?: available)?|n/?a|none|null)\W*")
_RETRACTED_TITLE = re.compile(
    r"(?i)^\W*(?:retracted|withdrawn)(?: article| paper| chapter)?\s*(?:[:\]—–]|-\s)"
    r"|[(\[](?:retracted(?: article| publication)?|withdrawn)(?:[.:\])]| in\b)|\[retraction in\b"
)
# Some publishers put this in place of the paper's abstract, or before it.
_RETRACTED_ABSTRACT = re.compile(r"(?i)\W*this (?:article|paper|manuscript) (?:has been|was) (?:retracted|withdrawn)\b")
# Among a record's publication types and notes, each on a line.
_RETRACTED_LABEL = re.compile(
    r"(?im)\bretracted (?:publication|article)\b|(?:^|[;,|] ?)retracted\W*(?:$|[;,|:]| in\b)|\bretraction in\b"
)
_GENRES = {
    "retraction": re.compile(r"(?im)\bretraction (?:of publication|notice)\b|(?:^|[;,|] ?)retraction(?:$|[;,|])"),
    "protocol": re.compile(r"(?i)\b(?:trial|study) protocol\b"),
}
_ID_SHAPES = {
    "doi": r"10\.\d{4,9}/\S+",
    "pmid": r"\d{1,9}\b",
    "pmcid": r"PMC\d+",
    "arxiv": r"\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7}",
    "openalex": r"W\d+",
}
# What CSL calls a preprint.
PREPRINT = "article"
_TYPES = {
    "article-journal": "journalarticle articlejournal article jour ejour j review letter editorial",
    "paper-conference": "paperconference conferencepaper inproceedings conference proceedingsarticle proceedingspaper "
    "conf cpaper c meetingabstract conferenceabstract conferenceproceedings",
    "chapter": "chapter bookchapter booksection incollection inbook chap",
    "book": "book monograph editedbook bookwhole bookedited b",
    "thesis": "thesis dissertation dissertationthesis phdthesis mastersthesis thes",
    "report": "report techreport rprt",
    "dataset": "dataset data",
    PREPRINT: "preprint postedcontent unpublished unpb manuscript",
}
_TYPE_OF = {word: kind for kind, words in _TYPES.items() for word in words.split()}
LONGEST_TITLE, LONGEST_ABSTRACT = 2_000, 20_000


class BadRecordError(ValueError):
    """Its message ends the sentence "The record was left out: …"."""


def clean(text: str) -> str:
    """Without markup, on one line."""
    if text.isascii() and text.isprintable() and "&" not in text and "<" not in text:
        return " ".join(text.split())
    # Some databases escape their markup, and some do it twice.
    for _ in range(3):
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        text = _TAG.sub("", _BLOCK.sub(" ", _HEADING.sub(_label, text)))
    return " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text)).split())


def _label(heading: re.Match[str]) -> str:
    words = heading[1].strip().rstrip(":.")
    return " " if words.lower() in ("", "abstract", "summary") else f" {words}: "


def make_paper(
    title: str | None,
    *,
    authors: Iterable[Author] = (),
    year: object = None,
    abstract: str | None = None,
    kind: str | None = None,
    pages: str | None = None,
    ids: Mapping[str, object] | None = None,
    url: str | None = None,
    citations: object = None,
    retracted: bool = False,
    labels: Iterable[str] = (),
    keywords: Iterable[str] = (),
    **texts: str | None,
) -> Paper:
    """`labels` are its publication types and notes. `texts` are the venue, volume, issue and publisher."""
    paper = Paper(title=clean(title or "")[:LONGEST_TITLE], year=year_in(year))
    if not any(map(str.isalnum, paper.title)):
        raise BadRecordError("it has no title")
    for name, text in texts.items():
        setattr(paper, name, clean(text or "")[:LONGEST_TITLE])
    for each in authors:
        if family := clean(each.family):
            paper.authors.add(family=family, given=clean(each.given))
    text = clean(abstract or "")[:LONGEST_ABSTRACT].strip()
    paper.abstract = "" if _NO_ABSTRACT.fullmatch(text) else text
    paper.pages = re.sub(r"\s*[-‐‑‒–—−]+\s*", "-", clean(pages or "")).strip("-")
    paper.type = _TYPE_OF.get(re.sub(r"[^a-z]", "", (kind or "").lower()), "article-journal" if paper.venue else "")
    paper.url = link if re.fullmatch(r"(?i)https?://[^\s<>\"{}\\]+", link := clean(url or "")) else ""
    for name, value in ({"doi": paper.url if "doi.org/" in paper.url else ""} | _given(ids or {})).items():
        if found := _identifier(name, clean(str(value))):
            paper.ids[name] = found
    if re.fullmatch(r"\d{1,9}", count := str(citations).replace(",", "").removesuffix(".0")):
        paper.citation_count = int(count)
    paper.keywords.extend(dict.fromkeys(filter(None, (clean(word) for each in keywords for word in each.split(";")))))
    labelled = "\n".join([kind or "", *labels])
    paper.genre = next((genre for genre, pattern in _GENRES.items() if pattern.search(labelled)), "")
    says_so = _RETRACTED_TITLE.search(paper.title) or _RETRACTED_ABSTRACT.match(paper.abstract)
    paper.retracted = retracted or bool(says_so or _RETRACTED_LABEL.search(labelled))
    return paper


def _given(ids: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in ids.items() if value}


def _identifier(name: str, text: str) -> str:
    if name == "doi":
        text = (unquote(text) if "doi.org/" in text else text).lower()
    found = re.search(_ID_SHAPES.get(name, ".+"), text)
    return found[0].rstrip(".,;") if found else ""


def year_in(value: object) -> int:
    found = re.search(
        r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)", re.sub(r"^([12])\W(\d{3})\b", r"\1\2", str(value))
    )
    return int(found[1]) if found else 0


def page_range(first: object, last: object) -> str:
    return f"{first}-{last}" if first and last and first != last and "-" not in str(first) else str(first or "")
