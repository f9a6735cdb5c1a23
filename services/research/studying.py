"""The work of the synthesis stage that needs no LLM: the evidence table, and the papers set against each other."""

import asyncio
from dataclasses import dataclass

from citebus.errors import CitebusError
from citebus.kit import Context
from citebus.runtime.tasks import together
from citebus.v1.papers_pb2 import STANCE_UNCLEAR, Brief, Paper, Papers, Study, Synthesis

from .analysis import across, designs, weighing
from .analysis.comparison import Cells
from .analysis.concepts import Concepts
from .analysis.evidence import study_by_rule
from .analysis.notes import notes_on
from .analysis.ranking import may_speak_for_the_topic
from .analysis.stance import Weigher
from .analysis.summary import Chooser
from .embedding import Embedding
from .state import Research


@dataclass(frozen=True)
class Studying:
    papers: Papers
    brief: Brief
    research: Research
    embedding: Embedding
    context: Context

    async def run(self) -> Synthesis:
        """Each step that needs a model is left out, with a warning, if that model is not to be had."""
        found = await asyncio.to_thread(self._by_rule)
        steps = (
            (self._read_cells, "The evidence table has only designs, sizes and effects."),
            (self._compare_findings, "The papers' findings were not compared with each other."),
            (self._weigh_claim, "The papers were not judged for or against the question."),
        )
        for step, loss in steps:
            try:
                await step(found)
            except CitebusError as error:
                self.context.warn(f"{loss} {error}", partial=True)
        return found

    def _by_rule(self) -> Synthesis:
        papers, concepts = self.papers.papers, Concepts(self.brief)
        studies = [study_by_rule(paper) for paper in papers]
        studies.sort(key=lambda study: (self._paper(study).retracted, designs.strength(study)))
        notes = [notes_on(paper, concepts) for paper in papers]
        return Synthesis(notes=notes, studies=studies, trends=across.trends(papers, concepts))

    def _paper(self, study: Study) -> Paper:
        return self.papers.papers[study.paper - 1]

    async def _read_cells(self, found: Synthesis) -> None:
        reader = await self.research.reader.get()
        cells = await together(Cells(self._paper(study), study, reader).read() for study in found.studies)
        for study, own in zip(found.studies, cells, strict=True):
            study.MergeFrom(own)

    async def _compare_findings(self, found: Synthesis) -> None:
        texts = [each.text for notes in found.notes for each in notes.findings]
        texts += [paper.title for paper in self.papers.papers]
        topic, *rest = await self.embedding.of_texts([self.brief.subject, *texts])
        vectors = dict(zip(texts, rest, strict=True))
        concepts = Concepts(self.brief)
        chooser = Chooser(self.papers, concepts, topic, vectors)
        chooser.order(found.notes)
        found.summary.extend(chooser.summary(found.notes, found.studies))
        findings = across.comparable(found.notes)
        agreements, disagreements = await asyncio.to_thread(across.relate, findings, vectors, concepts)
        disagreements[:0] = weighing.conflict_on(concepts, self.papers, found.studies)
        found.MergeFrom(Synthesis(agreements=agreements, disagreements=disagreements))

    async def _weigh_claim(self, found: Synthesis) -> None:
        if not self.brief.claim:
            return
        relevance, entailment = await self.research.relevance.get(), await self.research.entailment.get()
        weigher = Weigher(self.brief.claim, Concepts(self.brief), relevance, entailment)

        async def judge(study: Study) -> None:
            paper, study.stance = self._paper(study), STANCE_UNCLEAR
            if may_speak_for_the_topic(paper, self.papers) and study.design.text != designs.PROTOCOL:
                study.stance, grounds = await weigher.stance_of(paper)
                # A study of the very thing that is asked about shows its result, even where that has no clear side.
                is_of_it = weigher.concepts.named_in(paper.title)[0] == 1
                study.grounds.extend(grounds or (study.effect.quotes if is_of_it else ()))

        await together(judge(study) for study in found.studies if not self._paper(study).retracted)
        if summary := weighing.summary_of(found.studies):
            del found.summary[:]
            found.summary.extend(summary)
        del found.agreements[:], found.disagreements[:]
        agreements, disagreements = weighing.relations_of(found.studies)
        found.MergeFrom(Synthesis(agreements=agreements, disagreements=disagreements))
