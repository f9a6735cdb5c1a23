"""Files with a tag at the start of each line: RIS, and the formats of PubMed, Web of Science, EndNote and RefWorks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import rispy

from citebus.v1.papers_pb2 import Paper

from .cleaning import PREPRINT
from .endnote_xml import is_from_pubmed
from .people import inverted, named
from .records import Record

_TYPES = {"article-journal": "JOUR", "paper-conference": "CPAPER", "chapter": "CHAP", "book": "BOOK"}
_TYPES |= {"thesis": "THES", "report": "RPRT", "dataset": "DATA", PREPRINT: "UNPB"}
# RIS has no tags for these, so they go in notes, as Zotero does it.
_NOTED_IDS = {"pmid": "PMID", "pmcid": "PMCID", "arxiv": "arXiv"}
_END = "ER  - "


class _EveryTag(dict[str, str]):
    """Makes the library give each tag under its own name, with a list of all its lines."""

    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


class Ris(rispy.RisParser):  # type: ignore[misc]
    START = re.compile(r"^[ \t]*TY {1,2}-(?: |$)", re.MULTILINE)
    LINE = re.compile(r"\s*([A-Z][A-Z0-9]) {1,2}-(?: (.*)|$)")
    # For each column, the tags that may hold it, the best first.
    TAGS: ClassVar[Mapping[str, str]] = {
        "id": "ID AN",
        "title": "TI T1 CT BT",
        "author": "AU A1",
        "year": "PY Y1 DA",
        "journal": "JF T2 JO JA J2 BT",
        "abstract": "AB N2",
        "type": "TY",
        "volume": "VL",
        "issue": "IS",
        "startpage": "SP",
        "endpage": "EP",
        "doi": "DO DI",
        "pmid": "PM",
        "url": "UR",
        "keywords": "KW",
        "publisher": "PB",
    }

    def __init__(self) -> None:
        super().__init__(mapping=_EveryTag(), list_tags=_EveryTag(), delimiter_tags_mapping={})

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line == _END:
            return self.END_TAG, ""
        found = self.LINE.match(line)
        return (found[1], (found[2] or "").strip()) if found else (None, line.strip())

    def records(self, text: str) -> Iterator[Record]:
        """One at a time, so that each has its line, and one without its end swallows no other."""
        # Records that were copied from a web page have no-break spaces after their tags.
        text = text.replace("\xa0", " ")
        if self.START_TAG == "TY":
            text = self.with_types_first(text)
        starts, line = [found.start() for found in self.START.finditer(text)], 1
        for start, end in pairwise([0, *starts, len(text)]):
            lines = text[start:end].split("\n")
            tags = [self.parse_line(each)[0] for each in lines]
            has_start = tags[0] == self.START_TAG
            if has_start:
                # The library keeps only a record that ends, and gives its first tag as text.
                found = self.parse_lines(iter([lines[0].lstrip(), *filter(str.strip, lines[1:]), _END]))[0]
                yield Record(f"line {line}", self.values(found | {self.START_TAG: [found[self.START_TAG]]}))
            outside = (tags.index("ER") if "ER" in tags else len(tags)) * has_start
            for place, tag in enumerate(tags[outside:], line + outside):
                if tag in ("TI", "T1"):
                    yield Record(f"line {place}", problem=f"it does not start with a {self.START_TAG} line")
            line += len(lines) - 1

    def with_types_first(self, text: str) -> str:
        """Some databases write other tags of an RIS record before its type."""
        lines = text.split("\n")
        is_open, first = False, None
        for at, line in enumerate(lines):
            tag = self.parse_line(line)[0]
            if tag == self.END_TAG:
                is_open, first = False, None
            elif tag == self.START_TAG:
                if first is not None:
                    lines[first : at + 1] = [line, *lines[first:at]]
                is_open, first = True, None
            elif tag and not is_open and first is None:
                first = at
        return "\n".join(lines)

    def values(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        found = {
            column: next((tags[tag] for tag in names.split() if any(tags.get(tag, ()))), [])
            for column, names in self.TAGS.items()
        }
        values: dict[str, Any] = found | {name: found.get(name, [])[:1] for name in ("id", "url", "doi", "type")}
        return values | {"author": named(found["author"])} | self.further(tags)

    def further(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        notes = "\n".join(tags.get("N1", ()))
        labels = _NOTED_IDS | {"citedby": "Cited By"}
        noted = {name: re.search(rf"(?i)\b{label} ?: ?([\w./-]+)", notes) for name, label in labels.items()}
        values = {name: found[1] for name, found in noted.items() if found}
        return values | {"note": [notes, *tags.get("M3", ())]}


class Medline(Ris):
    START_TAG = "PMID"
    START = re.compile(r"^PMID- ", re.MULTILINE)
    LINE = re.compile(r"([A-Z]{2,4}) {0,2}-(?: (.*)|$)")
    TAGS: ClassVar[Mapping[str, str]] = {
        "pmid": "PMID",
        "title": "TI BTI",
        "author": "FAU AU",
        "year": "DP",
        "journal": "JT TA",
        "abstract": "AB",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "pmcid": "PMC",
        "keywords": "OT",
    }

    def further(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        dois = [each for each in (*tags.get("LID", ()), *tags.get("AID", ())) if each.endswith("[doi]")]
        return {"doi": dois[:1], "note": tags.get("PT", []), "retracted": "RIN" in tags}


class WebOfScience(Ris):
    START_TAG = "PT"
    START = re.compile(r"^PT [A-Z]\s*$", re.MULTILINE)
    LINE = re.compile(r"([A-Z][A-Z0-9])(?: (.*)|$)")
    TAGS: ClassVar[Mapping[str, str]] = {
        "id": "UT",
        "title": "TI",
        "author": "AF AU",
        "year": "PY EA",
        "journal": "SO",
        "abstract": "AB",
        "type": "DT PT",
        "volume": "VL",
        "issue": "IS",
        "startpage": "BP AR",
        "endpage": "EP",
        "doi": "DI",
        "pmid": "PM",
        "publisher": "PU",
        "citedby": "TC",
    }

    def further(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        return {
            "keywords": " ".join(tags.get("DE", ())),
            "note": " ".join(tags.get("DT", ())),
        }


class EndNote(Ris):
    START_TAG = "%0"
    START = re.compile(r"^%0 ", re.MULTILINE)
    LINE = re.compile(r"(%\S)(?: (.*)|$)")
    TAGS: ClassVar[Mapping[str, str]] = {
        "id": "%F %M",
        "title": "%T",
        "author": "%A",
        "year": "%D %8",
        "journal": "%J %B",
        "abstract": "%X",
        "type": "%0",
        "volume": "%V",
        "issue": "%N",
        "pages": "%P",
        "doi": "%R",
        "pmcid": "%2",
        "url": "%U",
        "keywords": "%K",
        "publisher": "%I",
    }

    def further(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        database = " ".join([*tags.get("%~", ()), *tags.get("%W", ())])
        return {"pmid": tags.get("%M", [])[:1]} if is_from_pubmed(database) else {}


class RefWorks(Ris):
    START_TAG = "RT"
    START = re.compile(r"^RT [A-Z][A-Za-z ,/]+$(?=\n[A-Z][A-Z0-9] )", re.MULTILINE)
    # With no dash after a tag, only the list of them tells one from a line of an abstract that starts with "UK".
    LINE = re.compile(
        r"(A[1-6BDNV]|C[AELNR]|D[BOS]|ED|FD|I[DPS]|J[FO]|K1|L[AKL]|NO|O[LPT]|P[BP]|PMC?ID|R[DT]|S[FLNPRT]|T[1-3]|"
        r"U\d{1,2}|UL|VO|W[PTV]|YR)(?: (.*)|$)"
    )
    TAGS: ClassVar[Mapping[str, str]] = {
        "id": "ID AN",
        "title": "T1",
        "author": "A1",
        "year": "YR FD",
        "journal": "JF T2 JO",
        "abstract": "AB",
        "type": "RT",
        "volume": "VO",
        "issue": "IS",
        "startpage": "SP",
        "endpage": "OP",
        "doi": "DO",
        "pmid": "PMID",
        "pmcid": "PMCID",
        "url": "UL LK",
        "keywords": "K1",
        "publisher": "PB",
    }

    def further(self, tags: Mapping[str, list[str]]) -> dict[str, Any]:
        found = re.search(r"PMID: ?(\d+)", " ".join(tags.get("NO", ())))
        return {"pmid": found[1]} if found else {}


class _Writer(rispy.RisWriter):  # type: ignore[misc]
    def set_header(self, count: int) -> str:
        """The library would number the records, which not every program can read."""
        return ""


def write_ris(papers: Sequence[Paper]) -> str:
    return str(rispy.dumps([_entry(paper) for paper in papers], implementation=_Writer, delimiter_tags_mapping={}))


def _entry(paper: Paper) -> dict[str, Any]:
    first, _, last = paper.pages.partition("-") if paper.pages.count("-") == 1 else (paper.pages, "", "")
    notes = [f"{label}: {paper.ids[name]}" for name, label in _NOTED_IDS.items() if name in paper.ids]
    entry = {
        "type_of_reference": _TYPES.get(paper.type, "GEN"),
        "id": paper.key,
        "title": paper.title,
        "authors": [inverted(name) + "," * (not name.given) for name in paper.authors],
        "year": paper.year,
        "secondary_title": paper.venue,
        "volume": paper.volume,
        "number": paper.issue,
        "start_page": paper.pages if first == last else first,
        "end_page": "" if first == last else last,
        "publisher": paper.publisher,
        "doi": paper.ids.get("doi"),
        "urls": [paper.url] * bool(paper.url),
        "keywords": list(paper.keywords),
        "notes": notes + ["Retracted"] * paper.retracted,
        "abstract": paper.abstract,
    }
    return {name: value for name, value in entry.items() if value}
