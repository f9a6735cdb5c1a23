"""Cuts a document into chunks that follow its sections and sentences, and fit the embedding model."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import attrgetter

from tokenizers import Tokenizer

from citebus.errors import past_limit
from citebus.settings import Settings
from citebus.text.passages import page_at
from citebus.text.sentences import sentence_spans, trim
from citebus.v1.artifacts_pb2 import Passage, Span

from .extracted import CELL_SEPARATOR, READABLE, Extracted
from .outline import Block, blocks
from .titles import find_own_title, full_title

SPECIAL_TOKENS = 2
# A tokenizer makes one token of an endless word, so tokens alone would not bound a chunk.
LONGEST_CHUNK_CHARACTERS = 2000
# A row up to this length is quoted whole, so that no value is parted from its label.
LONGEST_WHOLE_ROW = 400
# Where to cut a sentence that is too long, best first.
_CUTS = [re.compile(pattern) for pattern in (r"[;:]\s|\n", r",\s", r"\s")]


@dataclass(frozen=True, slots=True)
class _Piece:
    start: int
    end: int
    tokens: int
    is_sentence: bool


class Chunker:
    def __init__(self, tokenizer: Tokenizer, window: int, settings: Settings) -> None:
        self._tokenizer = tokenizer
        self._window = window
        self._target = settings.ingest.chunk_tokens
        self._limit = settings.limits.chunks

    def chunk(self, name: str, extracted: Extracted) -> tuple[str, list[Passage]]:
        """The title to index the document under, and its chunks."""
        own_title = find_own_title(extracted)
        title = self._clip(full_title(name, own_title, extracted.text), self._window // 5)
        chunks = list(islice(self._chunks(extracted, title, own_title), self._limit + 1))
        if len(chunks) > self._limit:
            raise past_limit("The document", self._limit, "chunks", "chunks")
        return title, chunks

    def _chunks(self, extracted: Extracted, title: str, own_title: str) -> Iterator[Passage]:
        text, pages = extracted.text, extracted.pages
        page_ends = [page.end for page in pages]
        for path, paragraphs in _sections(extracted, own_title):
            section = self._section_label(path)
            room = self._window - SPECIAL_TOKENS - self._count(title) - self._count(section)
            for pieces in self._pack(text, paragraphs, room):
                start, end = pieces[0].start, pieces[-1].end
                touched = pages[bisect_right(page_ends, start) : bisect_right(page_ends, end - 1) + 1]
                yield Passage(
                    section=section,
                    start=start,
                    end=end,
                    text=text[start:end],
                    sentences=[Span(start=piece.start, end=piece.end) for piece in pieces if piece.is_sentence],
                    page=page_at(touched, start),
                    pages=touched,
                )

    def _pack(self, text: str, paragraphs: list[Block], room: int) -> Iterator[list[_Piece]]:
        """Fills chunks to the target. A long sentence may pass it, up to the model's room."""
        target = min(self._target, room)
        chunk: list[_Piece] = []
        tokens = 0
        for paragraph in paragraphs:
            pieces = list(self._pieces(text, paragraph, room))
            # A paragraph stays whole when the chunk before it is already of a fair size.
            fresh_start = tokens >= target / 2 and tokens + sum(piece.tokens for piece in pieces) > target
            for piece in pieces:
                only_headings = not any(held.is_sentence for held in chunk)
                full = tokens + piece.tokens > (room if only_headings else target)
                if chunk and (full or fresh_start or piece.end - chunk[0].start > LONGEST_CHUNK_CHARACTERS):
                    yield chunk
                    chunk, tokens = [], 0
                chunk.append(piece)
                tokens += piece.tokens
                fresh_start = False
        if chunk:
            yield chunk

    def _pieces(self, text: str, block: Block, room: int) -> Iterator[_Piece]:
        yield from self._fit(text, *trim(text, block.start, block.body), room, is_sentence=False)
        body = text[block.body : block.end]
        is_whole = block.is_row and len(body) <= LONGEST_WHOLE_ROW
        for start, end in [(0, len(body))] if is_whole else sentence_spans(body):
            yield from self._fit(text, block.body + start, block.body + end, room, is_sentence=True)

    def _fit(self, text: str, start: int, end: int, room: int, *, is_sentence: bool) -> Iterator[_Piece]:
        while start < end:
            stop = min(end, start + LONGEST_CHUNK_CHARACTERS)
            offsets = self._offsets(text[start:stop])
            tokens = len(offsets)
            if tokens > room or stop < end:
                longest = max(offsets[room][0], 1) if tokens > room else stop - start
                stop = start + _cut(text[start : start + longest])
                tokens = self._count(text[start:stop])
            if READABLE.search(text, start, stop):
                yield _Piece(*trim(text, start, stop), tokens, is_sentence)
            start = stop

    def _section_label(self, path: tuple[str, ...]) -> str:
        """The outer headings go first when it is too long. The names of a table's columns get more room."""
        room = self._window // (3 if path and CELL_SEPARATOR in path[-1] else 6)
        while len(path) > 1 and self._count(" > ".join(path)) > room:
            path = path[1:]
        return self._clip(" > ".join(path), room)

    def _clip(self, text: str, tokens: int) -> str:
        text = text[: tokens * 10]
        offsets = self._offsets(text)
        return text if len(offsets) <= tokens else text[: _cut(text[: offsets[tokens][0]])].rstrip()

    def _count(self, text: str) -> int:
        return len(self._offsets(text))

    def _offsets(self, text: str) -> list[tuple[int, int]]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).offsets)


def _sections(extracted: Extracted, own_title: str) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """A heading that has only subsections under it joins the first of them."""
    held: list[Block] = []
    for path, group in groupby(blocks(extracted, own_title), attrgetter("path")):
        if held and (path[: len(held[-1].path)] != held[-1].path or any(b.body < b.end for b in held)):
            yield held[-1].path, held
            held = []
        held += group
    yield held[-1].path, held


def _cut(text: str) -> int:
    for pattern in _CUTS:
        if ends := [match.end() for match in pattern.finditer(text, len(text) // 3)]:
            return ends[-1]
    return len(text)
