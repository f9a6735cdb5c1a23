"""The chunk tools. They order, score and drop candidates; the gateway takes nothing else from them."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date

from citebus.errors import UnavailableError
from citebus.filtering import expressions
from citebus.kit import Context, Operation, PromptType, Recovery, Service, Stage
from citebus.models.scores import scaled
from citebus.text.prompts import DATA_ONLY, fill, sources
from citebus.text.words import terms
from citebus.v1 import settings_pb2 as pb
from citebus.v1.artifacts_pb2 import Candidates, Neighbours, Passage, Queries, Question

from .dates import date_of

SYSTEM = "You choose the sources that help to answer a question. You never answer it."

tools = Service("rerank")
local_tool = tools.node(Stage.CHUNK, recovery=Recovery.SKIP)


@local_tool
async def pass_through(candidates: Candidates) -> Candidates:
    """Changes nothing."""
    return candidates


@local_tool
async def order_by_score(candidates: Candidates, settings: pb.OrderSettings, context: Context) -> Candidates:
    """Orders by one of the scores. Candidates that lack it come last."""
    name, passages = settings.score, candidates.passages
    if not name:
        return _best_first(passages)
    if passages and not any(name in passage.scores for passage in passages):
        context.warn(f"No candidate has a score named {name!r} to be ordered by.")
        return candidates
    lowest = min((passage.scores[name] for passage in passages if name in passage.scores), default=0)
    for passage in passages:
        passage.score = passage.scores.get(name, lowest)
    return _best_first(sorted(passages, key=lambda passage: name not in passage.scores))


@local_tool
async def top_n(candidates: Candidates, settings: pb.TopSettings) -> Candidates:
    """Keeps the first few."""
    return Candidates(passages=candidates.passages[: settings.count])


@local_tool
async def per_document(candidates: Candidates, settings: pb.PerDocumentSettings) -> Candidates:
    """Keeps the first few of each document."""
    kept, seen = Candidates(), Counter[str]()
    for passage in candidates.passages:
        seen[passage.document_id] += 1
        if not settings.HasField("most") or seen[passage.document_id] <= settings.most:
            kept.passages.append(passage)
    return kept


@local_tool
async def freshness(candidates: Candidates, settings: pb.FreshnessSettings, context: Context) -> Candidates:
    """Lowers the scores of old documents. `freshness` is the share of its score that a candidate kept."""
    if not settings.HasField("half_life_days"):
        context.skip("It has no half-life.")
        return candidates
    dates = [date_of(passage, settings.date_key) for passage in candidates.passages]
    for passage, dated in zip(candidates.passages, dates, strict=True):
        decay = 0.5 ** (max((date.today() - dated).days, 0) / settings.half_life_days) if dated else 0
        share = passage.scores["freshness"] = max(decay, settings.floor)
        passage.score -= abs(passage.score) * (1 - share)
    if undated := {p.document_id for p, dated in zip(candidates.passages, dates, strict=True) if not dated}:
        context.warn(
            f"Documents with no date like 2025-03-31 in their metadata {settings.date_key!r} "
            f"counted as the oldest: {len(undated)}."
        )
    return _best_first(candidates.passages)


@local_tool
async def drop_duplicates(candidates: Candidates, settings: pb.DiversitySettings) -> Candidates:
    """Drops near-duplicates, and orders the rest by maximal marginal relevance over their words."""
    return Candidates(passages=await asyncio.to_thread(_diverse, list(candidates.passages), settings))


def _diverse(passages: list[Passage], settings: pb.DiversitySettings) -> list[Passage]:
    words = [set(terms(passage.text)) for passage in passages]
    relevance = scaled([passage.score for passage in passages])
    # How like the kept ones each of the others is.
    likeness, kept = dict.fromkeys(range(len(passages)), 0.0), []
    while likeness:
        worth = {n: (1 - settings.diversity) * relevance[n] - settings.diversity * like for n, like in likeness.items()}
        best = max(worth, key=worth.__getitem__)
        passages[best].score = passages[best].scores["mmr"] = worth[best] + settings.diversity
        kept.append(passages[best])
        del likeness[best]
        for n in list(likeness):
            likeness[n] = max(likeness[n], len(words[n] & words[best]) / (len(words[n] | words[best]) or 1))
            if likeness[n] >= settings.duplicate_above:
                del likeness[n]
    return kept


@tools.node(Stage.CHUNK, timeout=10, recovery=Recovery.SKIP, uses_llm=True, prompts=[PromptType.CHUNK_SELECTION])
async def llm_select(
    question: Question, queries: Queries, candidates: Candidates, settings: pb.SelectionSettings, context: Context
) -> Candidates:
    """Has the LLM pick the useful candidates, by their numbers."""
    if not (pool := candidates.passages[: settings.pool]):
        context.skip("There are no candidates.")
        return candidates
    prompt = fill(settings.prompt, query=queries.restated or question.text, context=sources(pool))
    numbers = {"type": "array", "items": {"enum": [*range(1, len(pool) + 1)]}, "maxItems": len(pool)}
    schema: dict[str, object] = {"type": "object", "properties": {"useful": numbers}, "required": ["useful"]}
    reply = await context.instruct(
        SYSTEM, f"{prompt}\n\n{DATA_ONLY}", max_tokens=32 + 8 * len(pool), json_schema=schema
    )
    if not reply:
        return candidates
    # A server that ignores the schema gives what the prompt asks for.
    if re.search(r"(?i)^\W*none\b|\[\s*\]", reply):
        return Candidates()
    if chosen := [n for n in dict.fromkeys(map(int, re.findall(r"\b\d{1,3}\b", reply))) if 1 <= n <= len(pool)]:
        return Candidates(passages=[pool[n - 1] for n in chosen])
    raise UnavailableError("The LLM's reply named none of the candidates.")


@local_tool
async def expression(
    question: Question, candidates: Candidates, settings: pb.ExpressionSettings, context: Context
) -> Candidates:
    """Keeps or scores each candidate by a CEL expression."""

    def judge(passage: Passage) -> bool | float | None:
        try:
            return expressions.evaluate(settings.code, question.text, passage)
        except expressions.MissingKeyError:
            return None

    verdicts = await asyncio.to_thread(lambda: [judge(passage) for passage in candidates.passages])
    if lacking := verdicts.count(None):
        context.warn(f"Candidates that lack a key which the expression reads were dropped: {lacking}. Try has().")
    kept, scored = [], False
    for passage, verdict in zip(candidates.passages, verdicts, strict=True):
        if verdict is not None and verdict is not False:
            kept.append(passage)
            if verdict is not True:
                passage.score = passage.scores["expression"] = verdict
                scored = True
    return _best_first(kept) if scored else Candidates(passages=kept)


@tools.node(Stage.CHUNK, recovery=Recovery.SKIP, evidence_manifest=[Operation.NEIGHBOURS])
async def neighbours(candidates: Candidates, settings: pb.NeighbourSettings) -> Candidates:
    """Asks the gateway for the chunks on either side of the best candidates."""
    for passage in candidates.passages[: settings.hits]:
        candidates.neighbours.append(Neighbours(of=passage.ref, before=settings.before, after=settings.after))
    return candidates


def _best_first(passages: Iterable[Passage]) -> Candidates:
    return Candidates(passages=sorted(passages, key=lambda passage: -passage.score))
