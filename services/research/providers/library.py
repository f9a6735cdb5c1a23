"""The caller's ingested documents as a provider."""

import re

from citebus.v1.papers_pb2 import LibraryDocument, Paper

from ..formats.columns import from_columns

LONGEST_ABSTRACT = 2500
_ABSTRACT = re.compile(
    r"(?ims)^\W*abstract\b\W*(.+?)(?=^\W*(?:\d\W*|I\W+)?(?:introduction|key ?words|index terms|ccs concepts)\b|\Z)"
)
_DOI = re.compile(r"(?i)\bdoi(?::|\.org/)\s*(10\.\d{4,9}/\S+)")


def paper_of(document: LibraryDocument) -> Paper:
    """Metadata such as `author`, `year` and `doi` are read as the columns of a reference file are."""
    opening = document.opening.strip()
    first_line = opening.partition("\n")[0].strip()
    # The title that searches use starts with the words of the file's name.
    title = first_line if len(first_line) > 15 and document.title.endswith(first_line) else document.title
    section = _ABSTRACT.search(opening)
    doi = _DOI.search(opening, 0, section.end() if section else 0)
    found = {"article title": title or document.name, "summary": _prose(section[1] if section else opening)}
    _, paper = from_columns(found | {"doi link": doi[1] if doi else ""} | dict(document.metadata))
    paper.ids["document"] = document.id
    paper.origins.add(provider="library", id=document.name)
    return paper


def _prose(text: str) -> str:
    """Whole sentences, without the headings between them."""
    paragraphs = [each for each in re.split(r"\n\s*\n", text) if re.search(r"[.!?。](?:\s|$)", each) and len(each) > 40]
    prose = " ".join(paragraphs)
    return prose if len(prose) <= LONGEST_ABSTRACT else prose[: prose.rfind(". ", 0, LONGEST_ABSTRACT) + 1]
