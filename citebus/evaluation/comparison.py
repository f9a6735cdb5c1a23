"""Runs questions through several pipelines, and sums up each one's quality and latency."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.errors import AuthenticationError, CitebusError, ForbiddenError, InvalidInputError
from citebus.evaluation.questions import Question
from citebus.evaluation.scoring import DEPTH, best_documents, p_value, score
from citebus.evaluation.searching import WARM_UPS, timed_search
from citebus.v1.query_pb2 import STAGE_STATE_SKIPPED, SearchResponse

# The join loads this many anyway, so the timed search does little more than a user's.
FIRST_TOP_K = 30
SIGNIFICANT = 0.05
MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Summary:
    pipeline: str
    questions: int
    ndcg_at_10: float
    recall_at_10: float
    mrr: float
    p50_ms: float
    p95_ms: float
    # The p50_ms and p95_ms of each node that ran.
    stages: dict[str, dict[str, float]]
    # The first pipeline, and how nDCG differs from its. They are None for that one.
    baseline: str | None
    ndcg_difference: float | None
    p_value: float | None
    # The searches that lost a stage, and those that gave an error and score 0.
    partial: int
    failed: int
    warnings: list[str]

    @property
    def verdict(self) -> str:
        if self.ndcg_difference is None or self.p_value is None:
            return ""
        word = "could be chance" if self.p_value >= SIGNIFICANT else "better" if self.ndcg_difference > 0 else "worse"
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return f"{self.ndcg_difference:+.3f}, {p}: {word}"


@dataclass
class _Trial:
    name: str
    options: Options
    most_hits: int
    # The number of documents that a ranking should reach.
    depth: int
    rankings: dict[str, list[str]] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)
    stage_times: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    remarks: Counter[str] = field(default_factory=Counter)
    partial: int = 0
    failures_in_a_row: int = 0

    async def search(self, client: AsyncClient, text: str, top_k: int = FIRST_TOP_K) -> tuple[SearchResponse, float]:
        return await timed_search(client, text, self.options | {"top_k": min(top_k, self.most_hits)})

    async def ask(self, client: AsyncClient, question: Question) -> None:
        try:
            timed, milliseconds = await self.search(client, question.text)
            deep = timed
            if self._is_cut_short(timed, FIRST_TOP_K) and self.most_hits > FIRST_TOP_K:
                deep, _ = await self.search(client, question.text, self.most_hits)
        except (AuthenticationError, ForbiddenError):
            raise
        except CitebusError as error:
            self.failures_in_a_row += not isinstance(error, InvalidInputError)
            if self.failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                raise
            self.remarks[f"The search failed, and scores 0. {error}"] += 1
            return
        self.failures_in_a_row = 0
        self.rankings[question.id] = best_documents(hit.document for hit in deep.hits)
        self.times.append(milliseconds)
        for stage in timed.stages:
            if stage.state != STAGE_STATE_SKIPPED:
                self.stage_times[stage.node].append(stage.duration_ms)
        self.remarks.update(dict.fromkeys([*timed.warnings, *deep.warnings], 1))
        if timed.partial or deep.partial:
            self.partial += 1
            self.remarks["The search was partial: it lost a stage, and is scored without it."] += 1
        if not deep.hits:
            self.remarks["Nothing was found."] += 1
        if self._is_cut_short(deep, self.most_hits):
            self.remarks[f"The best {self.most_hits} hits are from fewer than {self.depth} documents."] += 1

    def _is_cut_short(self, response: SearchResponse, top_k: int) -> bool:
        return len(response.hits) >= top_k and len({hit.document for hit in response.hits}) < self.depth


async def compare(
    client: AsyncClient,
    questions: Sequence[Question],
    pipelines: Mapping[str, Options],
    *,
    documents: int = DEPTH,
    most_hits: int = 100,
    on_question: Callable[[], None] = lambda: None,
) -> list[Summary]:
    """`pipelines` has the options of a search for each name to report. `documents` is the size of the corpus."""
    trials = [_Trial(name, options, most_hits, min(DEPTH, documents)) for name, options in pipelines.items()]
    for trial in trials:
        for text in WARM_UPS:
            await trial.search(client, text)
    for number, question in enumerate(questions):
        # They take turns to go first, so that neither a cache nor a busy minute favours one.
        first = number % len(trials)
        for trial in trials[first:] + trials[:first]:
            await trial.ask(client, question)
        on_question()
    return [_summary(trial, trials[0], questions) for trial in trials]


def _summary(trial: _Trial, first: _Trial, questions: Sequence[Question]) -> Summary:
    if not trial.times:
        raise InvalidInputError(f"No question could be run with {trial.name!r}. {next(iter(trial.remarks))}")
    scores, compared = score(questions, trial.rankings), trial is not first
    own, base = scores["ndcg_at_10"], score(questions, first.rankings)["ndcg_at_10"]
    latency = _percentiles(trial.times)
    return Summary(
        pipeline=trial.name,
        questions=len(questions),
        ndcg_at_10=fmean(own),
        recall_at_10=fmean(scores["recall_at_10"]),
        mrr=fmean(scores["mrr"]),
        p50_ms=latency["p50_ms"],
        p95_ms=latency["p95_ms"],
        stages={node: _percentiles(times) for node, times in trial.stage_times.items()},
        baseline=first.name if compared else None,
        ndcg_difference=fmean(own) - fmean(base) if compared else None,
        p_value=p_value(base, own) if compared else None,
        partial=trial.partial,
        failed=len(questions) - len(trial.times),
        warnings=[f"{count:,} of {len(questions):,} questions: {said}" for said, count in trial.remarks.items()],
    )


def _percentiles(times: Sequence[float]) -> dict[str, float]:
    return {f"p{share}_ms": round(float(np.percentile(times, share)), 2) for share in (50, 95)}


def stage_names(summaries: Sequence[Summary]) -> list[str]:
    """Those of all the pipelines, each after the one that it follows in its own."""
    names: list[str] = []
    for summary in summaries:
        place = 0
        for node in summary.stages:
            if node not in names:
                names.insert(place, node)
            place = max(place, names.index(node) + 1)
    return names
