"""What `citebus eval` does, apart from its options, since it takes a while to import."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from citebus.cli.output import counted, say_json, say_table, warn, write_result
from citebus.cli.progress import Progress
from citebus.cli.session import connected, is_running
from citebus.cli.sources import find_sources
from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.errors import InvalidInputError
from citebus.evaluation.beir import CORPUS, read_beir
from citebus.evaluation.comparison import Summary, compare, stage_names
from citebus.evaluation.copied_pipelines import DRAFT, borrow
from citebus.evaluation.corpora import Corpus, uncached
from citebus.evaluation.plot import html_report
from citebus.evaluation.questions import Question, QuestionFile, sampled
from citebus.evaluation.searching import searchable
from citebus.formats.names import holds_records
from citebus.runtime.terminal import note, say
from citebus.settings import Settings, load_settings
from citebus.system.services import INGEST, service_names


@dataclass
class Evaluation:
    source: Path
    pipelines: Sequence[str]
    split: str | None
    folder: Path | None
    connections: tuple[str, ...]
    limit: int | None
    output: Path | None
    as_json: bool
    # Those that are about no one pipeline.
    warnings: list[str] = field(default_factory=list)

    async def run(self) -> bool:
        settings, title = load_settings(), self.source.resolve().name
        if self.source.is_dir():
            beir = read_beir(self.source, split := self.split or "test", settings.ingest.legacy_encoding)
            title += f" ({split})"
            summaries = await self._apart(self.source, {CORPUS: beir.corpus}, beir.by_stored_name(), settings)
        else:
            file = QuestionFile(self.source, settings.ingest.legacy_encoding)
            if self.folder:
                summaries = await self._apart(self.folder, self._files(self.folder, file), file, settings)
            else:
                summaries = await self._in_place(file, settings)
        self._report(title, summaries)
        return not any(each.partial or each.failed for each in summaries)

    def _files(self, folder: Path, file: QuestionFile) -> dict[str, Path]:
        # The questions would be their own best match, and the plot would change the corpus at each run.
        own = {path.resolve() for path in (self.source, self.output) if path}
        sources = [each for each in find_sources([folder]) if each.path.resolve() not in own]
        self._warn(*(f"{each.name}: {each.problem}" for each in sources if each.problem))
        files = {each.name: each.path for each in sources if not each.problem and each.path.is_file()}
        if not files:
            raise InvalidInputError(f"There are no documents in {folder}. Give the folder that holds them.")
        # A wrong name shows before the long wait, unless it may be a record's.
        if not any(map(holds_records, files)):
            self._answerable(file.questions(files))
        return files

    async def _apart(
        self, folder: Path, files: Mapping[str, Path], labels: list[Question] | QuestionFile, settings: Settings
    ) -> list[Summary]:
        corpus = Corpus(folder, files, settings)
        async with connected(()) as client:
            borrowed = await borrow(client, self.pipelines, settings.models)
        self._warn(*borrowed.warnings)
        corpus.claim()
        services = [name for name in service_names() if name != INGEST or not corpus.is_stored]
        async with connected(services, corpus.settings) as client:
            await borrowed.apply(client, self.pipelines, services)
            if not corpus.is_stored:
                undo = f"citebus eval {shlex.quote(str(folder))} --remove"
                note(f"Ingesting {folder} once, apart from your documents. `{undo}` deletes the copy.")
            with Progress(None) as progress:
                problems = await corpus.store(client, progress.detail)
            self._warn(*(f"Left out of the corpus: {problem}" for problem in problems))
            names = {name for name, _ in await searchable(client)}
            questions = labels if isinstance(labels, list) else labels.questions({*names, *files})
            options = {name: Options(pipeline=name) for name in self.pipelines}
            return await self._compare(client, questions, names, options, settings)

    async def _in_place(self, file: QuestionFile, settings: Settings) -> list[Summary]:
        if is_running():
            self._warn(
                "The times are those of the running system, whose cache of model results and other users "
                "can change them. For times with no cache, stop it first, or give --documents FOLDER."
            )
        if any(name.endswith(DRAFT) for name in self.pipelines):
            self._warn("A draft is compiled for each search, which adds to its times.")
        options = {
            name: Options(pipeline=name.removesuffix(DRAFT), draft=name.endswith(DRAFT), connections=self.connections)
            for name in self.pipelines
        }
        async with connected([name for name in service_names() if name != INGEST], uncached(settings)) as client:
            names = {name for name, _ in await searchable(client, self.connections)}
            if not names:
                raise InvalidInputError("No document is ingested. Run `citebus ingest`, or give --documents FOLDER.")
            return await self._compare(client, file.questions(names), names, options, settings)

    async def _compare(
        self,
        client: AsyncClient,
        questions: list[Question],
        names: Collection[str],
        options: Mapping[str, Options],
        settings: Settings,
    ) -> list[Summary]:
        answerable = self._answerable(questions)
        if left_out := len(questions) - len(answerable):
            note(f"Left out {counted(left_out, 'question')} with no document, which `citebus calibrate` can use.")
        if missing := {name for question in answerable for name in question.relevant if name not in names}:
            lacking = counted(len(missing), "relevant document")
            self._warn(f"The corpus lacks {lacking}, such as {min(missing)!r}. That lowers every score.")
        chosen = sampled(answerable, self.limit)
        note(f"Searching {counted(len(names), 'document')} for {counted(len(chosen), 'question')}.")
        with Progress(len(chosen), "questions") as progress:
            most = settings.limits.top_k
            return await compare(
                client, chosen, options, documents=len(names), most_hits=most, on_question=progress.advance
            )

    def _answerable(self, questions: list[Question]) -> list[Question]:
        if answerable := [question for question in questions if question.relevant]:
            return answerable
        raise InvalidInputError(f"No question in {self.source} has a document. Name those that answer them.")

    def _warn(self, *warnings: str) -> None:
        self.warnings += warnings
        warn(warnings)

    def _report(self, title: str, summaries: Sequence[Summary]) -> None:
        if self.as_json:
            for each in summaries:
                say_json(asdict(each) | {"warnings": [*self.warnings, *each.warnings]})
        else:
            _say_tables(summaries)
        warn(f"{each.pipeline}, {warning}" for each in summaries for warning in each.warnings)
        if self.output:
            write_result(html_report(title, summaries, self.warnings).encode(errors="replace"), self.output)


def _say_tables(summaries: Sequence[Summary]) -> None:
    against = f"nDCG AGAINST {summaries[0].pipeline}" if summaries[1:] else ""
    rows = [
        (
            each.pipeline + " (incomplete)" * bool(each.partial or each.failed),
            *(f"{value:.3f}" for value in (each.ndcg_at_10, each.recall_at_10, each.mrr)),
            *(f"{value:,.1f}" for value in (each.p50_ms, each.p95_ms)),
            each.verdict,
        )
        for each in summaries
    ]
    say_table([("PIPELINE", "nDCG@10", "RECALL@10", "MRR@10", "P50 MS", "P95 MS", against), *rows])
    say()
    stages = [
        (node, *(f"{each.stages[node]['p50_ms']:,.1f}" if node in each.stages else "-" for each in summaries))
        for node in stage_names(summaries)
    ]
    say_table([("STAGE, P50 MS", *(each.pipeline for each in summaries)), *stages])
