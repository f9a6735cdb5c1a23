"""Checks an LLM's citations as its text streams in.

A sentence's words pass at once. Its markers are held until the sentence ends, and then replaced by
ones that name a supporting sentence of the evidence. So what was streamed is the final answer.
"""

import re

from citebus.text.markers import without_lookalikes
from citebus.text.passages import cite
from citebus.text.sentences import sentence_spans
from citebus.text.words import content_terms
from citebus.v1.artifacts_pb2 import Answer, Citation, Passage

from .support import Judge, Sentence

UNSUPPORTED = " [unsupported]"

_BRACKET = re.compile(r"[ \t]*[\[【]")
# gpt-oss writes 【1】 and 【1†L1-L3】.
_MARKER = re.compile(r"[ \t]*[\[【]+\^?(?i:sources? )?(\d[\d,;–\- ]*)(?:(?::\d+)?†[^\]】\n]{0,60})?[\]】]+")
_UNFINISHED_MARKER = re.compile(r"\s*(?:[\[【]+\^?(?i:s[a-z]{0,6} ?)?[\d,;:–\- ]*(?:†[^\]】\n]{0,60})?)?\Z")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s")
_DECLINES = re.compile(r"(?i)\W*the (?:documents|sources) (?:don['’]t|do not) say\W*")
_BARE_YES_OR_NO = re.compile(r"(?i)\W*(?:yes|no)\W*")


class CitationChecker:
    def __init__(self, judge: Judge | None) -> None:
        """With no judge there is no evidence, and the text only loses its markers."""
        self.unsupported = 0
        self._judge = judge
        self._citations: dict[tuple[int, int], Citation] = {}
        self._text = ""
        # The sentence under way, and how much of it has been passed on.
        self._pending = ""
        self._passed = 0

    async def feed(self, piece: str) -> str:
        """The text that can be shown now."""
        self._pending += piece
        return await self._release(final=False)

    async def finish(self) -> str:
        return await self._release(final=True)

    @property
    def answer(self) -> Answer:
        return Answer(text=self._text, answered=bool(self._citations), citations=self._citations.values())

    async def _release(self, *, final: bool) -> str:
        tail = _UNFINISHED_MARKER.search(self._pending)
        settled = self._pending[: tail.start()] if tail else self._pending
        shown, start = "", 0
        ends = [end for end in _sentence_ends(settled) if end >= self._passed]
        for end in [*ends, len(settled)] if final else ends:
            shown += (await self._checked(settled[start:end]))[self._passed :]
            start, self._passed = end, 0
        self._pending, rest = self._pending[start:], settled[start:]
        bracket = _BRACKET.search(rest)
        safe = rest[: bracket.start()] if bracket else rest
        shown += safe[self._passed :]
        self._passed = max(self._passed, len(safe))
        self._text += shown
        return shown

    async def _checked(self, sentence: str) -> str:
        # Taking one marker out can leave the look of another.
        bare = without_lookalikes(_MARKER.sub("", sentence))
        claim = _LIST_NUMBER.sub("", bare)
        if not self._judge:
            return bare  # The whole reply comes with a warning instead.
        if not content_terms(claim) or _DECLINES.fullmatch(claim) or _BARE_YES_OR_NO.fullmatch(claim):
            return bare
        named = [int(n) - 1 for marker in _MARKER.finditer(sentence) for n in re.findall(r"\d{1,6}", marker[1])]
        if found := await self._judge.support(claim, named):
            numbers = [self._number(self._judge.passages[each.source], each) for each in found]
            return bare + " " + "".join(f"[{number}]" for number in numbers)
        if claim.rstrip("* ").endswith(":") and not re.search(r"\d", claim):
            return bare  # It only leads in to a list.
        self.unsupported += 1
        return bare + UNSUPPORTED

    def _number(self, passage: Passage, sentence: Sentence) -> int:
        citation = cite(len(self._citations) + 1, passage, sentence.start, sentence.end)
        return self._citations.setdefault((sentence.source, sentence.start), citation).number


def _sentence_ends(text: str) -> list[int]:
    """Of all but the last sentence, which may go on. Markers after a full stop belong to what came before."""
    masked = _MARKER.sub(lambda marker: " " * len(marker[0]), text)
    starts = [line.start() + start for line in re.finditer(".+", masked) for start, _ in sentence_spans(line[0])]
    return [len(text[:start].rstrip()) for start in starts[1:]]
