"""The six stages that lead from a topic to the papers worth reading."""

import asyncio
from collections.abc import Sequence
from copy import deepcopy

from citebus.errors import CitebusError
from citebus.kit import Context, Recovery, Service, Stage
from citebus.v1 import research_settings_pb2 as pb
from citebus.v1.papers_pb2 import (
    EXCLUSION_BEYOND_LIMIT,
    EXCLUSION_OFF_TOPIC,
    Brief,
    DroppedPaper,
    Paper,
    Papers,
    ReferenceFiles,
)

from .analysis import ranking as scoring
from .analysis import topic
from .analysis.concepts import Concepts
from .analysis.prompting import Prompter
from .dedupe.merging import find_groups, merged
from .providers.gathering import Gathering
from .screening import Screening, dropped
from .state import TIMEOUT, Research, keeping, this_year

stages = Service("research")

MOST_CONCEPTS = 12


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def query_understanding(brief: Brief) -> Brief:
    """Finds the topic's intent (review, comparison or gaps), its key concepts, its years, and what it asks."""
    understood = await asyncio.to_thread(topic.understand, brief.topic, this_year())
    del understood.concepts[MOST_CONCEPTS:]
    understood.choices.extend(brief.choices)
    return understood


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.WITHOUT_LLM_THEN_SKIP, uses_llm=True)
async def query_expansion(
    brief: Brief, shared: pb.SharedSettings, settings: pb.QueryExpansionSettings, context: Context
) -> Brief:
    """Adds other wordings of the topic and narrower questions, by rule and with the LLM if there is one."""
    variants, questions = topic.variants_of(brief), topic.sub_questions_of(brief)
    if context.llm and (settings.max_variants or settings.max_sub_questions):
        written = await Prompter(context.llm, context, shared.llm, brief.subject).expansions()
        variants, questions = written["variants"] + variants, written["sub_questions"] + questions
    brief.variants[:] = topic.distinct(variants, brief.subject, settings.max_variants)
    brief.sub_questions[:] = topic.distinct(questions, brief.subject, settings.max_sub_questions)
    return brief


@stages.node(Stage.RESEARCH, timeout=TIMEOUT)
async def retrieval(
    brief: Brief,
    files: ReferenceFiles,
    shared: pb.SharedSettings,
    settings: pb.PaperRetrievalSettings,
    context: Context,
    research: Research,
) -> Papers:
    """Asks all the providers side by side, marks the retracted papers, and ranks every record of a large file."""
    found = await Gathering(research.host, research.fetchers, context, brief, files, settings).run()
    kept = await Screening(brief, settings, research.embedding(shared, context), context).run(found)
    if (brief.year_from or brief.year_to) and (undated := sum(not paper.year for paper in found.papers)):
        context.warn(f"The year limits could not be applied to the papers that have no year: {undated:,}.")
    return keeping(kept, found)


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def deduplication(
    papers: Papers, shared: pb.SharedSettings, settings: pb.DeduplicationSettings, context: Context, research: Research
) -> Papers:
    """Merges the records of one paper: by ids, then by title, authors, year and pages, then by embeddings."""
    embed = research.embedding(shared).of_papers
    groups, warnings = await find_groups(papers.papers, embed, settings.embedding_similarity_threshold)
    for warning in warnings:
        context.warn(warning, partial=True)
    papers.log.duplicates += len(papers.papers) - len(groups)
    return keeping(map(merged, groups), papers)


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def ranking(
    papers: Papers,
    brief: Brief,
    shared: pb.SharedSettings,
    settings: pb.RankingSettings,
    context: Context,
    research: Research,
) -> Papers:
    """Orders the papers by a weighted sum, which each keeps with its parts, and keeps the best."""
    if not papers.papers:
        return papers
    await _measure(papers.papers, brief, shared, context, research)
    scoring.score(papers.papers, settings, this_year(), _needs_all_concepts(brief))
    ranked = sorted(papers.papers, key=lambda paper: -paper.score)
    others = [paper for paper in ranked if not paper.chosen]
    beyond = others[settings.top_k :]
    reason = f"Ranked below the best {settings.top_k}"
    _log_first(papers, [dropped(paper, EXCLUSION_BEYOND_LIMIT, reason) for paper in beyond])
    left_out = {paper.number for paper in beyond}
    return keeping((paper for paper in ranked if paper.number not in left_out), papers)


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def relevance_scoring(
    papers: Papers,
    brief: Brief,
    shared: pb.SharedSettings,
    settings: pb.RelevanceSettings,
    context: Context,
    research: Research,
) -> Papers:
    """Drops the papers that are off the topic, each with its reason."""
    if unmeasured := [paper for paper in papers.papers if scoring.KEYWORDS not in paper.scores]:
        await _measure(unmeasured, brief, shared, context, research)
    judged = [(paper, scoring.why_off_topic(paper, settings, _needs_all_concepts(brief))) for paper in papers.papers]
    passed = [paper for paper, reason in judged if not reason]
    failed = sorted((pair for pair in judged if pair[1]), key=lambda pair: -pair[0].scores.get(scoring.SIMILARITY, 0))
    near = [paper for paper, _ in failed if scoring.is_near_miss(paper, settings)]
    near = near[: max(settings.min_papers - len(passed), 0)]
    for each in papers.log.dropped:
        similarity = each.similarity if each.HasField("similarity") else 1
        coverage = each.coverage if each.HasField("coverage") and _needs_all_concepts(brief) else 1
        if reason := scoring.why_too_far(similarity, coverage, settings):
            each.kind, each.reason = EXCLUSION_OFF_TOPIC, reason
    _log_first(papers, [dropped(paper, EXCLUSION_OFF_TOPIC, reason) for paper, reason in failed if paper not in near])
    kept = keeping([*passed, *near], papers)
    kept.near_misses.extend(paper.number for paper in kept.papers[len(passed) :])
    if near:
        context.warn(
            f"Few papers are on the topic ({len(passed)}), so the nearest others were kept too, and are marked."
        )
    return kept


def _log_first(papers: Papers, newly: list[DroppedPaper]) -> None:
    """Ahead of those that earlier stages dropped, since they came nearer to being kept."""
    earlier = deepcopy(papers.log).dropped
    papers.log.ClearField("dropped")
    papers.log.dropped.extend([*newly, *earlier])


def _needs_all_concepts(brief: Brief) -> bool:
    """A comparison also wants the papers on either side of it, and no paper covers all of a long description."""
    return brief.intent != "comparison" and 1 <= len(brief.concepts) <= 3


async def _measure(
    papers: Sequence[Paper], brief: Brief, shared: pb.SharedSettings, context: Context, research: Research
) -> None:
    concepts, cosines = Concepts(brief), None
    try:
        embedding = research.embedding(shared, context)
        cosines = await embedding.of_papers(papers) @ (await embedding.of_texts([brief.subject, *concepts.names])).T
    except CitebusError as error:
        context.warn(f"The papers were judged by keywords alone. {error}", partial=True)
    await asyncio.to_thread(scoring.measure, papers, concepts, cosines)
