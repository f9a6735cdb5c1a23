"""An abstract's sentences, each with the part of the abstract that it belongs to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from citebus.text.sentences import sentence_spans
from citebus.v1.papers_pb2 import Paper, Quote, Statement

_PARTS = {
    "conclusion": "conclusion|interpretation|significance|implication|discussion",
    "results": "result|finding|data synthesis",
    "limitations": "limitation",
    "methods": "method|design|setting|participant|patient|subject|population|intervention|measure|outcome|data source|"
    "selection|extraction|material|search|exposure|data collection|eligibility|procedure",
    "background": "background|context|introduction|objective|aim|purpose|importance|rationale|motivation",
    "other": "funding|registration|copyright|key ?words|availability|contact|unlabelled|summary|abstract",
}
_ANY_PART = re.compile(f"(?i){'|'.join(_PARTS.values())}")
# "RESULTS We…" or "Main results: We…", where a sentence could start.
_LABEL = re.compile(
    r"(?:^|(?<=[.?!)%\]] ))(?:[A-Z][A-Za-z'/,& ]{2,50}: ?|(?:[A-Z][A-Z'/&,()]+ |& )+(?=[A-Z0-9(\"]|[a-z]+[A-Z0-9])"
    r"|(?:Background|Objectives?|Methods|Results|Conclusions?|Significance) (?=[A-Z]))"
)
_LAST_LABEL_WORD = re.compile(
    rf"(?i).*\b\w*(?:{'|'.join(_PARTS.values())}|criteria|relevance|analysis|strategy|principal)\S* "
)
# The splitter takes the ends of "…of ART." and "…vitamin D." for abbreviations, and can lose its way among brackets.
_END_IN_CAPITALS = re.compile(r"(?:[A-Z]{2}|\)|\b[a-z]{5,} [A-Z])\. (?=[A-Z][a-z]+,? [a-z])")
_BOILERPLATE = re.compile(
    r"(?i)©|\(c\) \d{4}|copyright|all rights reserved|clinicaltrials\.gov|https?://"
    r"|\bis part of the \w+ (?:meeting )?issue|commentary was written"
)


@dataclass(frozen=True)
class Sentence:
    quote: Quote
    # A key of _PARTS. Empty in an abstract that has no headings.
    part: str
    # From 0 for the first to 1 for the last.
    position: float

    @property
    def text(self) -> str:
        return self.quote.text

    def stated(self) -> Statement:
        return Statement(text=self.text, quotes=[self.quote])


def sentences_of(paper: Paper) -> list[Sentence]:
    text, found = paper.abstract, list[tuple[Quote, str]]()
    labels = [(0, 0, ""), *_labels(text)]
    for (_, start, part), (end, _, _) in zip(labels, [*labels[1:], (len(text), 0, "")], strict=True):
        for first, last in _spans(text[start:end]):
            words = text[start + first : start + last]
            quote = Quote(
                paper=paper.number, start=start + first, end=start + last, text=words, sentence=len(found) + 1
            )
            found.append((quote, "other" if _BOILERPLATE.search(words) else part))
    last_of_prose = max((quote.sentence for quote, part in found if part != "other"), default=1)
    return [Sentence(quote, part, quote.sentence / last_of_prose) for quote, part in found]


def _spans(text: str) -> Iterable[tuple[int, int]]:
    for start, end in sentence_spans(text):
        for found in _END_IN_CAPITALS.finditer(text, start, end):
            yield start, found.end() - 1
            start = found.end()
        yield start, end


def _labels(text: str) -> Iterable[tuple[int, int, str]]:
    for found in _LABEL.finditer(text):
        label = found[0]
        if ":" not in label:
            # In "RESULTS DNA was…", the heading ends before the sentence's own capitals.
            label = own[0] if (own := _LAST_LABEL_WORD.match(label)) else ""
        if len(label.split()) <= 6 and _ANY_PART.search(label):
            part = next(name for name, words in _PARTS.items() if re.search(words, label, re.IGNORECASE))
            is_neutral = re.match(r"(?i)unlabelled|summary|abstract", label)
            yield found.start(), found.start() + len(label), "" if is_neutral else part
