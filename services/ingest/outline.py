"""The headings that each paragraph of a document stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .clauses import LABEL, is_caption
from .extracted import COLUMN_NAMES, OUTSIDE, Extracted, Paragraph

# Headings that are told by their look rank below the levels that a file can mark.
ATTACHMENT_LEVEL, CLAUSE_LEVEL, CAPTION_LEVEL, ITEM_LEVEL = 9, 10, 20, 30
_RUN_IN = re.compile(r"(.{2,100}?)\s?[.:](?:\s+|$)", re.DOTALL)
_CONTENTS_ENTRY = re.compile(r"[^\d]\d{1,3}$")


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph. Its heading, if it has or is one, ends where its body starts."""

    start: int
    body: int
    end: int
    # For a row of a table, it ends with the names of the columns.
    path: tuple[str, ...]
    is_row: bool


@dataclass(frozen=True, slots=True)
class _Opening:
    level: int
    heading: str
    body: int
    # The 14 of clause 14.2.
    article: str = ""

    def continues(self, article: str) -> bool:
        if self.level > CLAUSE_LEVEL and self.article == article != "":
            return True
        return self.level >= CLAUSE_LEVEL and article.isdecimal() and self.article == str(int(article) + 1)

    def holds(self, inner: "_Opening") -> bool:
        numbered = self.level >= CLAUSE_LEVEL and self.article.isdecimal() and inner.article.isdecimal()
        return self.level < inner.level and not (numbered and self.article != inner.article)


def blocks(extracted: Extracted, own_title: str) -> Iterator[Block]:
    marked_up = any(0 < paragraph.heading_level < COLUMN_NAMES for paragraph in extracted.paragraphs[1:])
    openings = [_opening(extracted.text, paragraph, marked_up) for paragraph in extracted.paragraphs]
    above: list[_Opening] = []
    last_clause: tuple[str, list[_Opening]] = "", []
    for paragraph, opening, following in zip(extracted.paragraphs, openings, [*openings[1:], None], strict=True):
        if opening and opening.heading and opening.body == paragraph.end and opening.level >= CLAUSE_LEVEL:
            heads_nothing = paragraph is extracted.paragraphs[-1] or (following and following.level <= opening.level)
            if heads_nothing and opening.heading != own_title:
                # A party's name or a line of an address, which an answer may quote.
                opening = replace(opening, heading="", body=paragraph.start)
        if opening:
            if opening.continues(last_clause[0]):
                # The numbering goes on, so what looked like a heading since its last clause was none.
                above = last_clause[1]
            above = [outer for outer in above if outer.holds(opening)]
            if opening.heading and opening.heading != own_title:
                above.append(opening)
            if opening.article or opening.level < ATTACHMENT_LEVEL:
                last_clause = opening.article, above
        body = opening.body if opening else paragraph.start
        path = () if paragraph.heading_level == OUTSIDE else tuple(outer.heading for outer in above)
        if paragraph.columns:
            path = *path, paragraph.columns
        if paragraph.heading_level == COLUMN_NAMES:
            body = paragraph.end
        yield Block(paragraph.start, body, paragraph.end, path, paragraph.columns is not None)


def _opening(text: str, paragraph: Paragraph, marked_up: bool) -> _Opening | None:
    """How the paragraph opens a section. A clause with no caption only closes those before it."""
    content = text[paragraph.start : paragraph.end]
    label = LABEL.match(content)
    number = (label["named"] or label["number"] or "").rstrip(".)") if label and not label["attachment"] else ""

    def opens(level: int, heading: str, length: int) -> _Opening:
        return _Opening(level, " ".join(heading.split()), paragraph.start + length, number.partition(".")[0])

    if paragraph.heading_level == OUTSIDE or paragraph.columns:
        return None
    if paragraph.heading_level:
        return opens(paragraph.heading_level, content, len(content))
    if not label:
        if marked_up or not is_caption(content) or content.endswith("."):
            return None
        return opens(CLAUSE_LEVEL if content.isupper() else CAPTION_LEVEL, content.rstrip(":"), len(content))
    level = ITEM_LEVEL if label["item"] else CLAUSE_LEVEL + number.count(".")
    # An exhibit may be a contract of its own. Near the start, the word is only a cover line or a list entry.
    if label["attachment"] and paragraph.start > len(text) / 4:
        level = ATTACHMENT_LEVEL
    rest = content[label.end() :]
    if not label["item"] and is_caption(rest) and _CONTENTS_ENTRY.search(rest):
        return opens(level, "", len(content))
    if (run_in := _RUN_IN.match(rest)) and _is_run_in(run_in[1], rest[run_in.end() :], label):
        return opens(level, label[0] + run_in[1], label.end() + run_in.end())
    if not label["item"] and (not rest or is_caption(rest) or _is_short_phrase(rest)):
        return opens(level, content, len(content))
    return None if label["named"] else opens(level, "", 0)


def _is_run_in(caption: str, body: str, label: re.Match[str]) -> bool:
    """As in "7.2 Late payment. Sums that are overdue bear interest." """
    if body[:1].islower() or (label["item"] and not body):
        return False
    return is_caption(caption) or (bool(body) and _is_short_phrase(caption))


def _is_short_phrase(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][a-z-]+(?:,? [A-Za-z-]+){0,3}", text)) and not re.search(
        r"^(?:The|This|Each|We|You)\b|\b(?:is|are|shall|will|may|must)\b", text
    )
