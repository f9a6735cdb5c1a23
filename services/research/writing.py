"""The five stages that lead from the papers to a report."""

import asyncio

from citebus.errors import NotFoundError
from citebus.formats.report_formats import LISTS, STYLES
from citebus.kit import Context, Recovery, Service, Stage
from citebus.v1 import research_settings_pb2 as pb
from citebus.v1.papers_pb2 import Brief, Caveats, Exports, Gaps, Papers, Publication, Report, Synthesis, Themes

from .analysis import synthesis as with_llm
from .analysis.concepts import Concepts
from .analysis.gaps import find_gaps
from .analysis.prompting import Prompter
from .analysis.themes import find_themes
from .report.assembling import assemble
from .state import TIMEOUT, Research
from .studying import Studying

stages = Service("research")

# Of the excluded papers. Their table has them all.
MOST_LISTED = 5000


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def clustering(
    papers: Papers,
    brief: Brief,
    shared: pb.SharedSettings,
    settings: pb.ClusteringSettings,
    context: Context,
    research: Research,
) -> Themes:
    """Groups the papers with HDBSCAN over their embeddings, and names each theme by its distinctive phrases."""
    if not papers.papers:
        return Themes()
    embedding = research.embedding(shared, context)
    vectors = await embedding.of_papers(papers.papers)
    return await find_themes(papers.papers, vectors, settings.min_cluster_size, Concepts(brief), embedding.of_texts)


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.WITHOUT_LLM_THEN_SKIP, uses_llm=True)
async def synthesis(
    papers: Papers,
    brief: Brief,
    shared: pb.SharedSettings,
    settings: pb.SynthesisSettings,
    context: Context,
    research: Research,
) -> Synthesis:
    """Reads each abstract for its design, size and findings, and for a question its stance, and compares the papers."""
    if not papers.papers:
        return Synthesis()
    found = await Studying(papers, brief, research, research.embedding(shared), context).run()
    if context.llm and settings.llm_enabled:
        prompter = Prompter(context.llm, context, shared.llm, brief.subject)
        await with_llm.read_papers(prompter, papers, found, settings)
        await with_llm.compare_papers(prompter, papers, found)
    return found


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.WITHOUT_LLM_THEN_SKIP, uses_llm=True)
async def gap_analysis(
    papers: Papers,
    brief: Brief,
    themes: Themes | None,
    synthesis: Synthesis | None,
    shared: pb.SharedSettings,
    context: Context,
) -> Gaps:
    """Finds what the papers leave open, the work that they call for, and the themes that few of them cover."""
    gaps = await asyncio.to_thread(find_gaps, papers.papers, Concepts(brief), themes, synthesis)
    if context.llm:
        await with_llm.read_gaps(
            Prompter(context.llm, context, shared.llm, brief.subject), papers.papers, synthesis, gaps
        )
    return gaps


@stages.node(Stage.RESEARCH, timeout=TIMEOUT, recovery=Recovery.SKIP)
async def citation_export(papers: Papers, settings: pb.CitationExportSettings) -> Exports:
    """Gives each paper a unique key, and writes the references as BibTeX, RIS, CSL-JSON, APA, MLA and Chicago."""
    return await asyncio.to_thread(_export, papers, settings.style)


@stages.node(Stage.RESEARCH, timeout=TIMEOUT)
async def report_generation(
    papers: Papers,
    brief: Brief,
    themes: Themes | None,
    synthesis: Synthesis | None,
    gaps: Gaps | None,
    exports: Exports | None,
    caveats: Caveats,
) -> Publication:
    """Writes the report as Markdown, as one HTML file with a timeline and a theme map, and as JSON."""
    if not papers.papers:
        raise NotFoundError(
            f"None of the {papers.log.found:,} papers that were found is on the topic. Try other words."
        )
    return await asyncio.to_thread(_publish, assemble(papers, brief, themes, synthesis, gaps, exports, caveats))


# These two load their libraries on a thread, so that the replica's heartbeat goes on meanwhile.
def _export(papers: Papers, own_style: str) -> Exports:
    from .formats.styles import references
    from .formats.writing import WRITERS, give_keys

    give_keys(papers.papers)
    exports = Exports(keys={paper.number: paper.key for paper in papers.papers})
    for name in LISTS:
        exports.files.add(format=name, text=WRITERS[name](papers.papers))
    for style in STYLES:
        texts = references(papers.papers, style)
        exports.files.add(format=style, text="".join(f"{text}\n" for text in sorted(texts, key=str.casefold)))
        if style == own_style:
            exports.references.update(zip((paper.number for paper in papers.papers), texts, strict=True))
    return exports


def _publish(report: Report) -> Publication:
    from .report.rendering import render
    from .report.tables import tables_of

    tables = tables_of(report)
    del report.log.dropped[MOST_LISTED:]
    return Publication(report=report, files=[*render(report), *tables])
