"""How hits, sources and stages are shown."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

from citebus.cli.output import fields
from citebus.runtime.terminal import note, say
from citebus.v1.artifacts_pb2 import FOCUS_BASIS_KEPT, Citation, FinalPrompt, Focus, Passage
from citebus.v1.history_pb2 import StoredRun
from citebus.v1.query_pb2 import (
    STAGE_STATE_PROGRESS,
    STAGE_STATE_SKIPPED,
    STAGE_STATE_STARTED,
    AskResult,
    RunInfo,
    SearchResponse,
    StageEvent,
)

_PLACE = "document", "connection", "page", "section", "start", "end"
_STAGE = "node", "service", "replica", "state", "start_ms", "duration_ms", "counts", "preview", "detail", "step"
BAR_WIDTH = 30


def search_json(response: SearchResponse, trace: bool) -> dict[str, Any]:
    return {"hits": _hits(response.hits), **_run(response, trace)}


def answer_json(result: AskResult, trace: bool) -> dict[str, Any]:
    return {
        **fields(result, "answer", "answered", "final_prompt", "scans", "tally"),
        "citations": [citation_json(each) for each in result.citations],
        "hits": _hits(result.hits),
        **_run(result, trace),
    }


def citation_json(citation: Citation) -> dict[str, Any]:
    return fields(citation, "number", *_PLACE, "quote", "answer")


def _hits(hits: Sequence[Passage]) -> list[dict[str, Any]]:
    return [fields(hit, *_PLACE, "text", "score", "scores") for hit in hits]


def _run(result: SearchResponse | AskResult, trace: bool) -> dict[str, Any]:
    stages = {"stages": [fields(stage, *_STAGE) for stage in result.stages]} if trace else {}
    return fields(result, "warnings", "partial", "trace_id", "run", "focus") | stages


def say_hits(hits: Sequence[Passage]) -> None:
    for rank, hit in enumerate(hits, 1):
        say(f"{rank}. {_place(hit)}", bold=True, end="")
        say(f"  ({hit.score:.2f})", dim=True)
        say(_indented(hit.text) + "\n")


def say_sources(result: AskResult | StoredRun) -> None:
    if result.citations:
        say()
    for citation in result.citations:
        say(f"[{citation.number}] {_place(citation)}", bold=True)
        if " ".join(citation.quote.split()) not in result.answer:
            say(_indented(f"“{citation.quote}”"), dim=True)


def say_focus(focus: Focus) -> None:
    """A document that the question names shows in its sources. One that was kept from an earlier turn may surprise."""
    if focus.basis == FOCUS_BASIS_KEPT and focus.documents:
        names = ", ".join(each.name for each in focus.documents)
        note(f"This was taken to be about {names}, as the turn before was. --new-subject searches all documents.")


def say_prompt(prompt: FinalPrompt) -> None:
    if prompt.user:
        say("\nFinal prompt", bold=True)
        say(f"{prompt.system}\n\n{prompt.user}")


def say_waterfall(events: Sequence[StageEvent], trace_id: str, run: RunInfo) -> None:
    stages = [event for event in events if event.state not in (STAGE_STATE_STARTED, STAGE_STATE_PROGRESS)]
    total = max((stage.start_ms + stage.duration_ms for stage in stages), default=0)
    say(f"\nTrace {trace_id}" + f", {total:,.0f} ms" * bool(stages), bold=True)
    over = " with the drafts" if run.draft else " with a live layout" if run.layout else ""
    say(f"Run {run.id}: {run.pipeline}, mode {run.mode}, revision {run.revision}{over}", dim=True)
    width, step = max((len(stage.node) for stage in stages), default=0), 1
    for stage in sorted(stages, key=lambda stage: (stage.step, stage.state == STAGE_STATE_SKIPPED, stage.start_ms)):
        if stage.step != step:
            say(f"Step {(step := stage.step)}", dim=True)
        if stage.state == STAGE_STATE_SKIPPED:
            say(f"  {stage.node:<{width}}  skipped. {stage.detail}", dim=True)
            continue
        left = min(int(stage.start_ms / total * BAR_WIDTH), BAR_WIDTH - 1)
        bar = (" " * left + "█" * max(1, round(stage.duration_ms / total * BAR_WIDTH)))[:BAR_WIDTH]
        counts = ", ".join(f"{name}: {count}" for name, count in stage.counts.items())
        said = stage.detail or (stage.preview if "queries" in stage.counts else counts) or stage.preview
        say(f"  {stage.node:<{width}}  {bar:<{BAR_WIDTH}} {stage.duration_ms:8,.1f} ms  {said}".rstrip())


def _place(source: Passage | Citation) -> str:
    return ", ".join(filter(None, (source.document, f"page {source.page}" if source.page else "", source.section)))


def _indented(text: str) -> str:
    width = min(shutil.get_terminal_size((100, 0)).columns, 110)
    return textwrap.fill(" ".join(text.split()), width, initial_indent="    ", subsequent_indent="    ")
