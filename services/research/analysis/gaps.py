"""Gap analysis by rule: what the papers themselves call open, and the themes that few of them cover."""

from collections.abc import Iterator, Sequence

from citebus.v1.papers_pb2 import Gaps, Paper, Statement, Synthesis, Themes

from . import cues
from .concepts import Concepts
from .sentences import Sentence, sentences_of

MOST_OF_A_KIND = 8
THIN = 2


def find_gaps(papers: Sequence[Paper], concepts: Concepts, themes: Themes | None, synthesis: Synthesis | None) -> Gaps:
    closing, opening, prospects = list[Sentence](), list[Sentence](), list[Sentence]()
    for sentence in open_sentences(papers):
        if cues.FURTHER_WORK.search(sentence.text) or not cues.OPEN_QUESTION.search(sentence.text):
            prospects += [sentence] * _is_closing(sentence)
        else:
            (closing if _is_closing(sentence) else opening).append(sentence)
    gaps = [each.stated() for each in _best(closing, concepts)]
    # A paper's opening names the gap that it sets out to fill, so it may be one no longer.
    if starts := _best([each for each in opening if concepts.share_in(each.text) >= 0.5], concepts)[:4]:
        label = "Open when these papers were written, and what they set out to answer."
        gaps.append(Statement(text=label, quotes=[each.quote for each in starts]))
    thin = _thin_themes(papers, themes, synthesis) if themes else ()
    return Gaps(gaps=gaps, opportunities=[each.stated() for each in _best(prospects, concepts)], thin_themes=thin)


def open_sentences(papers: Sequence[Paper]) -> list[Sentence]:
    sentences = (
        each for paper in papers if not paper.retracted for each in sentences_of(paper) if each.part != "other"
    )
    return [
        each
        for each in sentences
        if any(cue.search(each.text) for cue in (cues.OPEN_QUESTION, cues.FURTHER_WORK, cues.PROSPECT))
    ]


def _is_closing(sentence: Sentence) -> bool:
    return sentence.part in ("conclusion", "limitations") or (not sentence.part and sentence.position > 0.7)


def _best(sentences: Sequence[Sentence], concepts: Concepts) -> list[Sentence]:
    """One of each paper, and those that name the topic first."""
    by_paper: dict[int, Sentence] = {}
    for sentence in sorted(sentences, key=lambda each: -concepts.share_in(each.text)):
        by_paper.setdefault(sentence.quote.paper, sentence)
    return list(by_paper.values())[:MOST_OF_A_KIND]


def _thin_themes(papers: Sequence[Paper], themes: Themes, synthesis: Synthesis | None) -> Iterator[Statement]:
    """A theme is thin only beside a larger one."""
    real = [theme for theme in themes.themes if not theme.leftover]
    sound = [paper for paper in papers if not paper.retracted]
    leading = {paper.number: found[-1].quote for paper in sound if (found := sentences_of(paper))}
    leading |= {
        each.paper: each.findings[0].quotes[0] for each in (synthesis.notes if synthesis else ()) if each.findings
    }
    for theme in real:
        quotes = [leading[number] for number in theme.papers if number in leading]
        if quotes and len(theme.papers) <= THIN and any(len(other.papers) >= 2 * THIN for other in real):
            yield Statement(
                text=f"{theme.name}: only {len(theme.papers)} of the {len(papers)} papers here.", quotes=quotes
            )
