"""Synthesis and gap analysis with an LLM. Where it gives nothing that holds, the rules' result stays."""

import asyncio
from collections.abc import Iterable, Sequence

from google.protobuf.message import Message

from citebus.runtime.tasks import together
from citebus.v1.papers_pb2 import Gaps, Paper, PaperNotes, Papers, Quote, Statement, Synthesis
from citebus.v1.research_settings_pb2 import SynthesisSettings

from . import cues
from .designs import PROTOCOL
from .gaps import open_sentences
from .prompting import ACROSS_PAPERS, GAPS, ONE_PAPER, Prompter, UnreadableReplyError
from .ranking import may_speak_for_the_topic
from .sentences import sentences_of

# So that a prompt fits a small model's window.
MOST_SENTENCES = 60


async def read_papers(prompter: Prompter, papers: Papers, synthesis: Synthesis, settings: SynthesisSettings) -> None:
    places, unread = asyncio.Semaphore(settings.concurrency), list[int]()

    async def read(paper: Paper, notes: PaperNotes) -> None:
        stated = [
            each for each in sentences_of(paper) if each.part != "other" and not cues.HYPOTHESIS.search(each.text)
        ]
        quotes = [each.quote for each in stated][:MOST_SENTENCES]
        async with places:
            try:
                _take(notes, await prompter.statements(ONE_PAPER, quotes, {paper.number: ""}))
            except UnreadableReplyError:
                unread.append(paper.number)
        await prompter.context.progress(f"The LLM has read paper {paper.number}.")

    protocols = {study.paper for study in synthesis.studies if study.design.text == PROTOCOL}
    readable = [
        (paper, notes)
        for paper, notes in zip(papers.papers, synthesis.notes, strict=True)
        if paper.abstract and not paper.retracted and paper.number not in protocols
    ]
    await together(read(*pair) for pair in readable[: settings.max_llm_papers])
    if unread:
        listed = ", ".join(map(str, sorted(unread)))
        prompter.context.warn(
            f"The LLM's replies on these papers were unreadable, so rules read them: {listed}.", partial=True
        )


async def compare_papers(prompter: Prompter, papers: Papers, synthesis: Synthesis) -> None:
    sound = [paper for paper in papers.papers if may_speak_for_the_topic(paper, papers)]
    numbers = {paper.number for paper in sound}
    quotes = _distinct(
        quote
        for notes in synthesis.notes
        if notes.paper in numbers
        for each in notes.findings[:2]
        for quote in each.quotes
    )
    if quotes:
        found = await prompter.statements(ACROSS_PAPERS, quotes, _labels(sound))
        years = {paper.number: paper.year for paper in sound}
        for name in "agreements", "disagreements":
            found[name] = [each for each in found[name] if len({quote.paper for quote in each.quotes}) > 1]
        found["trends"] = [
            each for each in found["trends"] if len({years[quote.paper] for quote in each.quotes} - {0}) > 1
        ]
        # On a question, these are the papers' own sentences on both sides, and no verdict of an LLM's.
        if any(study.stance for study in synthesis.studies):
            found = {"trends": found["trends"]}
        _take(synthesis, found)


async def read_gaps(prompter: Prompter, papers: Sequence[Paper], synthesis: Synthesis | None, gaps: Gaps) -> None:
    limitations = (
        quote for notes in (synthesis.notes if synthesis else ()) for each in notes.limitations for quote in each.quotes
    )
    if quotes := _distinct([*(each.quote for each in open_sentences(papers)), *limitations]):
        _take(gaps, await prompter.statements(GAPS, quotes, _labels(papers)))


def _take(into: Message, found: dict[str, list[Statement]]) -> None:
    for name, statements in found.items():
        if statements:
            into.ClearField(name)
            getattr(into, name).extend(statements)


def _distinct(quotes: Iterable[Quote]) -> list[Quote]:
    return list({(quote.paper, quote.sentence): quote for quote in quotes}.values())[:MOST_SENTENCES]


def _labels(papers: Iterable[Paper]) -> dict[int, str]:
    return {paper.number: f"Paper {paper.number}" + f", {paper.year}" * bool(paper.year) for paper in papers}
