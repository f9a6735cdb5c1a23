"""What `citebus calibrate` does, apart from its options, since it takes a while to import."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from citebus.cli.output import counted, say_json, say_table, warn
from citebus.cli.progress import Progress
from citebus.cli.session import connected
from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.errors import ForbiddenError, InvalidInputError
from citebus.evaluation.calibration import Scores, collect
from citebus.evaluation.copied_pipelines import DRAFT
from citebus.evaluation.made_questions import make_questions
from citebus.evaluation.questions import QuestionFile, sampled
from citebus.evaluation.searching import patiently, searchable
from citebus.evaluation.separation import FEWEST, Separation, histogram, separate
from citebus.evaluation.thresholds import Threshold, find_threshold
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings
from citebus.system.services import INGEST, service_names

MADE_QUESTIONS = 100
BAR_WIDTH = 24


@dataclass
class Calibration:
    file: Path | None
    pipeline: str
    connections: tuple[str, ...]
    limit: int | None
    dry_run: bool
    as_json: bool
    warnings: list[str] = field(default_factory=list)

    async def run(self) -> bool:
        settings = load_settings()
        labels = QuestionFile(self.file, settings.ingest.legacy_encoding) if self.file else None
        async with connected([name for name in service_names() if name != INGEST]) as client:
            options = Options(
                pipeline=self.pipeline.removesuffix(DRAFT),
                connections=self.connections,
                top_k=min(100, settings.limits.top_k),
                draft=await self._has_drafts(client),
            )
            if not (documents := await searchable(client, self.connections)):
                raise InvalidInputError("No document is ingested. Run `citebus ingest` first.")
            threshold = await find_threshold(client, options)
            scores = await self._scores(client, labels, documents, threshold, options)
            found = separate(scores.answerable, scores.unanswerable)
            if saved := not (self.dry_run or found.problem):
                await threshold.save(client, found.threshold)
        if self.as_json:
            what = {"pipeline": threshold.pipeline, "score": threshold.score, "labelled": labels is not None}
            say_json(what | asdict(found) | asdict(scores) | {"saved": saved, "warnings": self.warnings})
        else:
            _say_distributions(scores, threshold, found)
        warn(self.warnings)
        if found.problem:
            note(f"Error: {found.problem} No threshold was saved.")
        elif saved:
            _say_next_steps(threshold.pipeline)
        return not found.problem

    async def _has_drafts(self, client: AsyncClient) -> bool:
        """The value goes into the draft, so that is what has to be measured."""
        try:
            drafts = (await patiently(client.drafts)).drafts
        except ForbiddenError:
            if self.dry_run:
                return False
            raise ForbiddenError("Only an admin can save a draft. Use an admin's key, or give --dry-run.") from None
        if waiting := [f"{draft.kind}/{draft.name}" for draft in drafts if draft.state != "applied"]:
            self.warnings.append(f"It was measured with these drafts, which Apply takes too: {', '.join(waiting)}.")
        return bool(waiting)

    async def _scores(
        self,
        client: AsyncClient,
        labels: QuestionFile | None,
        documents: dict[tuple[str, str], int],
        threshold: Threshold,
        options: Options,
    ) -> Scores:
        names = sorted({name for name, _ in documents})
        questions = sampled(labels.questions(names), self.limit) if labels else []
        unanswerable = sum(not question.relevant for question in questions)
        if (hiding := unanswerable < FEWEST) and len(names) < 2:
            raise InvalidInputError(
                "With one document there is no other to ask. "
                f"Give a CSV file of questions, at least {FEWEST} of them with no document."
            )
        if labels is None:
            questions = await make_questions(client, documents, self.limit or MADE_QUESTIONS)
            self.warnings.append(
                "These questions were made from the documents' own words, and real ones separate less well. "
                "A CSV file of your own gives a surer value."
            )
        elif hiding:
            self.warnings.append(
                f"Fewer than {FEWEST} questions have no document, so the others were also asked without theirs."
            )
        if len(questions) - unanswerable < FEWEST:
            raise InvalidInputError(
                f"It takes {FEWEST} answerable questions, and there are {len(questions) - unanswerable}. "
                + ("Add more that have a document." if labels else "Ingest more text, or give a CSV file of questions.")
            )
        note(f"Searching {counted(len(names), 'document')} for {counted(len(questions), 'question')}.")
        with Progress(len(questions), "questions") as progress:
            among = names if hiding else []
            scores = await collect(
                client, questions, threshold, options, hide_sources_among=among, on_question=progress.advance
            )
        if scores.missed:
            self.warnings.append(f"Left out {counted(scores.missed, 'question')} whose document was not found at all.")
        return scores


def _say_distributions(scores: Scores, threshold: Threshold, found: Separation) -> None:
    edges, columns = histogram([scores.answerable, scores.unanswerable], found.threshold)
    sizes = len(scores.answerable), len(scores.unanswerable)
    answerable, unanswerable = _bars(columns, sizes)
    marks = ["<- threshold" * (edge == found.threshold and not found.problem) for edge in edges]
    header = f"{threshold.score.upper()} FROM", f"ANSWERABLE ({sizes[0]})", f"UNANSWERABLE ({sizes[1]})", ""
    rows = zip((f"{edge:7.2f}" for edge in edges), answerable, unanswerable, marks, strict=True)
    say_table([header, *reversed(list(rows))])
    say(f"\nThe two separate {found.quality}: the area under the ROC curve is {found.auc:.2f}, where chance is 0.50.")
    if not found.problem:
        say(f"{threshold.score}.threshold: {found.threshold:g}", bold=True)
        say(f"It keeps {found.kept:.0%} of these answerable questions, and declines {found.declined:.0%} of the rest.")


def _bars(columns: Sequence[Sequence[int]], sizes: Sequence[int]) -> list[list[str]]:
    """By share, since the two kinds may differ in number."""
    widest = max(max(counts) / size for counts, size in zip(columns, sizes, strict=True))
    return [
        [f"{'█' * max(round(count / size / widest * BAR_WIDTH), 1)} {count}" if count else "" for count in counts]
        for counts, size in zip(columns, sizes, strict=True)
    ]


def _say_next_steps(pipeline: str) -> None:
    note(f"\nIt is saved in the draft of {pipeline}, and is not in use yet.")
    note(f"  To try it:   citebus ask QUESTION --pipeline {shlex.quote(pipeline)} --draft")
    note("  To apply it: citebus revisions apply")
    note(f"  To drop it:  citebus pipelines discard {shlex.quote(pipeline)}")
