"""What is compared of a record, in one spelling."""

import re
import unicodedata
from dataclasses import dataclass

from citebus.v1.papers_pb2 import Paper

from ..formats.cleaning import PREPRINT

MOST_AUTHORS = 10
OPENING = 150
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "μ": "mu", "ω": "omega"}
_SPELLED = str.maketrans(_GREEK | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "})
_ACCENTS = re.compile("[\u0300-\u036f'’]")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
# What databases add to a title: "[German]", "[Review] [45 refs]", "[Erratum appears in …]", "(Structured abstract)".
_ADDED = re.compile(
    r"(?i)(?<=\S)[\s.]*(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\]?"
    r"|\((?:\w+ abstract|review|brief record|authors?'?s? transl\w*|retracted article\b[^()]*)\))[\s.]*$"
)
_NOTICES = {
    "retraction": r"^(?:notice|statement) of retraction|^retraction (?:notice|note|statement)\b|\(retraction of\b"
    r"|^retraction(?: of ?[:\"“'‘]| to\b| for\b|\s*[:.—–]|\s+-|$)|[(\[:.] ?retraction\W*$",
    "erratum": r"^(?:an? |author |publisher )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum)\b"
    r"|^(?:author |publisher )?correction(?: to\b| for\b|\s*[:.\[(-]|$)"
    r"|[(\[:.-] ?(?:erratum|corrigendum|correction)\W*$"
    r"|\(vol\.? \w+, (?:pg|art\w*)\b|\(\d{4}\) \d+ ?\(\w+\) ?\(",
    "concern": r"^(?:editorial )?expression of concern",
    "reply": r"^(?:the )?(?:authors?\W{0,2}s? )?(?:reply|response to (?:letter|comment|the letter|[\"“']))"
    r"|^in re(?:ply|sponse)\b"
    r"|[(\[:.-] ?(?:in |the )?(?:authors?\W{0,2}s? )?(?:reply|response)\W*$",
    "comment": r"^re ?:|^(?:editorial )?comment(?:ary|s)?(?: on\b| to\b|:)|^letter (?:to the editor|regarding|by)\b",
}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_CARDINAL = "one two three four five six seven eight nine ten eleven twelve"
_ORDINAL = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS = {word: str(value) for words in (_ROMAN, _CARDINAL, _ORDINAL) for value, word in enumerate(words.split(), 1)}
_SMALL = frozenset(
    [
        "a",
        "an",
        "and",
        "by",
        "de",
        "der",
        "des",
        "du",
        "et",
        "for",
        "fur",
        "in",
        "la",
        "le",
        "of",
        "on",
        "the",
        "to",
        "und",
        "with",
    ]
)
_MONTH = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d/\d|\d{4}-\d\d-\d\d")
# Not "Suppl-12", where the first page has been lost.
_PAGES = re.compile(r"(?:pp?\.? |[A-Za-z]{1,4})?(\d{1,12})\w*(?:-[A-Za-z]*(\d{1,12}))?")
_PREPRINT_SERVERS = re.compile(r"(?i)rxiv|ssrn|research square|preprints|^corr$")
_PREPRINT_DOIS = re.compile(r"10\.(?:48550/|1101/\d|21203/|2139/|20944/|31234/|31219/|26434/)")
_MEETING = re.compile(r"(?i)\b(?:conference|congress|meeting|symposium|suppl\w*|abstracts?)\b")


@dataclass(frozen=True, slots=True)
class Features:
    words: tuple[str, ...]
    # The words with no space between them.
    title: str
    # "erratum", "retraction", "concern", "reply" or "comment", for what only refers to a paper.
    notice: str
    families: tuple[str, ...]
    # Of family and given names alike.
    name_words: frozenset[str]
    # Of its abstract.
    opening: str
    year: int
    venue: tuple[str, ...]
    volume: str
    issue: str
    # 0 when unknown.
    first_page: int
    last_page: int
    # Its pages are an article's number, such as e1754, or are counted from 1.
    is_numbered: bool
    ids: dict[str, str]
    is_preprint: bool
    # It looks like a conference's abstract, of which several may share a page and a DOI.
    is_abstract: bool


def features_of(paper: Paper) -> Features:
    title = _without_additions(paper.title)
    words = tuple(_NUMBERS.get(word, word) for word in words_of(title))
    first, last = _pages(paper.pages)
    authors = paper.authors[:MOST_AUTHORS]
    return Features(
        words=words,
        title="".join(words),
        notice=_notice(paper, title),
        families=tuple(filter(None, ("".join(words_of(each.family)) for each in authors))),
        name_words=frozenset(word for each in authors for word in words_of(f"{each.family} {each.given}")),
        opening="".join(words_of(paper.abstract[: 2 * OPENING]))[:OPENING] * (len(paper.abstract) > OPENING),
        year=paper.year,
        venue=tuple(word for word in words_of(re.split(r" [:=/] |\(|\[", paper.venue)[0]) if word not in _SMALL),
        # Where there are no volumes, some databases put the year.
        volume="" if paper.volume == str(paper.year) else _number(paper.volume),
        issue="" if _MONTH.search(paper.issue) else _number(paper.issue),
        first_page=first,
        last_page=last,
        is_numbered=first == 1 or bool(re.fullmatch(r"[a-oq-z]\d{3,}|[A-Za-z]*\d{5,}", paper.pages)),
        ids=dict(paper.ids),
        is_preprint=is_preprint(paper),
        is_abstract=bool(
            (0 < first < 1000 and last - first < 2 and re.match(r"[A-DF-Za-df-z]", paper.pages))
            or _MEETING.search(f"{paper.venue} {paper.volume} {paper.issue}")
        ),
    )


def is_preprint(paper: Paper) -> bool:
    by_place = _PREPRINT_SERVERS.search(paper.venue) or _PREPRINT_DOIS.match(paper.ids.get("doi", ""))
    return paper.type == PREPRINT or bool(by_place)


def words_of(text: str) -> list[str]:
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_SPELLED))


def _without_additions(title: str) -> str:
    title = re.sub(r"(?i)^\W*(?:retracted(?: article)?|withdrawn)\s*:", "", title)
    while (added := _ADDED.search(title)) and added.start() >= 12 and not re.search(r"(?i)\bpart\b", added[0]):
        title = title[: added.start()]
    return title


def notice_of(paper: Paper) -> str:
    return _notice(paper, _without_additions(paper.title))


def _notice(paper: Paper, bare_title: str) -> str:
    """ "[Erratum appears in …]" marks the paper itself, and "[Erratum]" its erratum."""
    if paper.genre == "retraction":
        return paper.genre
    titles = {title.lower().lstrip('["“ ') for title in (paper.title, bare_title)}
    return next((kind for kind, shape in _NOTICES.items() if any(re.search(shape, each) for each in titles)), "")


def _number(text: str) -> str:
    return found[0] if (found := re.search(r"[1-9]\d*", text)) else ""


def _pages(text: str) -> tuple[int, int]:
    """Reads "1123-9" as 1123 to 1129. What a spreadsheet has turned into a date is unknown."""
    found = None if _MONTH.search(text) else _PAGES.match(text)
    if not found or re.fullmatch(r"(?i)\d+ ?(?:pp?|pages)\.?", text):
        return 0, 0
    first, last = found[1], found[2] or found[1]
    return int(first), int(first[: max(len(first) - len(last), 0)] + last)
