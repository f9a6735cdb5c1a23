"""What both templates ask of a report."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote as quote_url

from citebus.v1.papers_pb2 import Paper, Quote, Report, Statement, Study, Theme

from ..analysis.weighing import STANCES
from .glosses import glosses

PROVIDERS = {
    "openalex": "OpenAlex",
    "semantic_scholar": "Semantic Scholar",
    "arxiv": "arXiv",
    "crossref": "Crossref",
    "europe_pmc": "Europe PMC",
    "pubmed": "PubMed",
    "files": "Reference files",
    "library": "Library",
}
CELLS = "design", "population", "size", "intervention", "comparator", "outcome", "effect"
_SECTIONS = "summary methods datasets trends agreements disagreements limitations gaps opportunities thin_themes"


class View:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.papers = {paper.number: paper for paper in report.papers}
        self.themes = [theme for theme in report.themes if not theme.leftover]
        statements = [each for name in _SECTIONS.split() for each in getattr(report, name)]
        statements += [each for theme in report.themes for each in theme.findings]
        self.has_llm_text = any(each.by_llm for each in statements)
        self._cited = defaultdict[int, dict[int, Quote]](dict)
        statements += [getattr(study, name) for study in report.studies for name in CELLS]
        quotes = [quote for each in statements for quote in each.quotes]
        for quote in *quotes, *(quote for study in report.studies for quote in study.grounds):
            self._cited[quote.paper][quote.sentence] = quote

    @property
    def title(self) -> str:
        topic = self._report.brief.topic
        return topic[0].upper() + topic[1:] if topic.split()[0].islower() else topic

    @property
    def date(self) -> str:
        day = self._report.created_at.ToDatetime()
        return f"{day.day} {day:%B %Y}"

    @property
    def year_limits(self) -> str:
        first, last = self._report.brief.year_from, self._report.brief.year_to
        return (
            f"{first} to {last}" if first and last else f"{first} or later" if first else f"up to {last}" * bool(last)
        )

    @property
    def years(self) -> str:
        years = sorted({paper.year for paper in self._report.papers} - {0})
        return "–".join(map(str, sorted({*years[:1], *years[-1:]})))

    @property
    def flow(self) -> list[tuple[str, int]]:
        """The first count is the sum of the others."""
        log = self._report.log
        return [
            ("identified", log.found),
            ("duplicates", log.duplicates),
            ("off topic", log.off_topic),
            ("beyond the limit", log.beyond_limit),
            *[("otherwise excluded", log.otherwise_excluded)] * bool(log.otherwise_excluded),
            ("included", log.kept),
        ]

    def stance(self, study: Study) -> str:
        return STANCES.get(study.stance, "")

    def gloss(self, quote: Quote) -> str:
        return "; ".join(glosses(self.papers[quote.paper], quote))

    def cited(self, paper: Paper) -> list[Quote]:
        return [quote for _, quote in sorted(self._cited[paper.number].items())]

    def marked_abstract(self, paper: Paper) -> Iterator[tuple[str, int]]:
        """Its pieces, each with its number if it is a cited sentence."""
        end = 0
        for quote in self.cited(paper):
            yield paper.abstract[end : quote.start], 0
            yield quote.text, quote.sentence
            end = quote.end
        yield paper.abstract[end:], 0

    def entries(self, theme: Theme) -> list[tuple[Paper, list[Statement]]]:
        """Each paper with its findings, in the order of its abstract."""
        findings = sorted(theme.findings, key=lambda each: each.quotes[0].start)
        return [(self.papers[n], [each for each in findings if each.quotes[0].paper == n]) for n in theme.papers]

    def theme_of(self, number: int) -> int:
        """From 1; 0 for none."""
        return next((place for place, theme in enumerate(self.themes, 1) if number in theme.papers), 0)

    def reference(self, paper: Paper) -> str:
        """Without its link, which is shown apart."""
        # With nothing but a title, a style has only "(n.d.)" to add.
        if not self._report.references or not (paper.authors or paper.year or paper.venue):
            facts = byline(paper), paper.title.rstrip("."), paper.venue
            return ". ".join(filter(None, facts)).removesuffix(".") + "." * (
                not paper.title.endswith("?") or bool(paper.venue)
            )
        return self._report.references[paper.number - 1].removesuffix(" [Retracted]").partition(" http")[0].rstrip(",")


def is_verbatim(statement: Statement) -> bool:
    return [statement.text] == [quote.text for quote in statement.quotes]


def byline(paper: Paper) -> str:
    families = [each.family for each in paper.authors]
    names = f"{families[0]} et al." if len(families) > 2 else " and ".join(families)
    return f"{names} {paper.year or ''}".strip()


def link(paper: Paper) -> str:
    if doi := paper.ids.get("doi"):
        return f"https://doi.org/{quote_url(doi)}"
    return paper.url or (f"https://pubmed.ncbi.nlm.nih.gov/{paper.ids['pmid']}/" if "pmid" in paper.ids else "")


def provenance(paper: Paper) -> str:
    def one(provider: str, own_id: str, place: str) -> str:
        if place:
            return place + f" (id {own_id})" * (own_id != place)
        return f"Library: {own_id}" if provider == "library" else PROVIDERS.get(provider, provider)

    sources = list(dict.fromkeys(one(each.provider, each.id, each.place) for each in paper.origins))
    return "; ".join(sources[:4]) + f"; and {len(sources) - 4} more" * (len(sources) > 4)
