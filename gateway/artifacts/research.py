"""The artifacts that lead from a topic to a literature report."""

from citebus.v1.papers_pb2 import Brief, Caveats, Exports, Gaps, Papers, Publication, ReferenceFiles, Synthesis, Themes
from citebus.v1.research_settings_pb2 import SharedSettings

from .registry import ArtifactType, Preview, register


def _brief(brief: Brief) -> Preview:
    queries = [*brief.variants, *brief.sub_questions]
    return Preview({"concepts": len(brief.concepts), "variants": len(queries)}, "; ".join(queries or brief.concepts))


def _papers(papers: Papers) -> Preview:
    return Preview({"papers": len(papers.papers)}, "; ".join(paper.title for paper in papers.papers[:3]))


def _themes(themes: Themes) -> Preview:
    names = [theme.name for theme in themes.themes if not theme.leftover]
    return Preview({"themes": len(names)}, "; ".join(names))


def _synthesis(synthesis: Synthesis) -> Preview:
    return Preview(
        {
            "findings": sum(len(notes.findings) for notes in synthesis.notes),
            "agreements": len(synthesis.agreements),
            "disagreements": len(synthesis.disagreements),
        }
    )


def _gaps(gaps: Gaps) -> Preview:
    return Preview({"gaps": len(gaps.gaps), "opportunities": len(gaps.opportunities)})


def _exports(exports: Exports) -> Preview:
    return Preview({"references": len(exports.keys)}, ", ".join(file.format for file in exports.files))


def _publication(publication: Publication) -> Preview:
    return Preview({"papers": len(publication.report.papers)}, ", ".join(file.format for file in publication.files))


register(ArtifactType(ReferenceFiles, is_run_input=True))
register(ArtifactType(SharedSettings, is_run_input=True))
register(ArtifactType(Caveats, is_run_input=True))
register(ArtifactType(Brief, _brief, is_run_input=True))
register(ArtifactType(Papers, _papers))
register(ArtifactType(Themes, _themes))
register(ArtifactType(Synthesis, _synthesis))
register(ArtifactType(Gaps, _gaps))
register(ArtifactType(Exports, _exports))
register(ArtifactType(Publication, _publication))
