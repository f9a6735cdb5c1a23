"""Puts what the stages found into one report. A section with nothing in it says why."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from citebus.runtime.times import timestamp
from citebus.v1.papers_pb2 import (
    EXCLUSION_BEYOND_LIMIT,
    EXCLUSION_OFF_TOPIC,
    Brief,
    Caveats,
    Exports,
    Gaps,
    PaperNotes,
    Papers,
    Report,
    Statement,
    Synthesis,
    Theme,
    Themes,
)

from ..analysis.across import FEWEST_DATED
from ..analysis.designs import label_of
from ..analysis.notes import stands_alone
from ..analysis.ranking import may_speak_for_the_topic
from ..analysis.summary import SUMMARY_LENGTH
from ..analysis.weighing import balance_of

MOST_LIMITATIONS = 8
_NOTHING = {
    "summary": "No abstract of a paper on the topic states a finding.",
    "studies": "There are no papers.",
    "methods": "No abstract names a method that could be recognised.",
    "datasets": "No abstract names a data set.",
    "trends": "No term is clearly more common in the later papers than in the earlier ones, or less.",
    "agreements": "No two abstracts state findings close enough to call them an agreement.",
    "disagreements": "No conflict was recognised, which does not show that there is none. "
    "Ask a question to have each paper judged on it.",
    "limitations": "No abstract states a limitation.",
    "gaps": "No abstract names an open question.",
    "opportunities": "No abstract calls for further work.",
    "thin_themes": "No theme is much smaller than the others.",
}
_OF_GAP_ANALYSIS = "gaps", "opportunities", "thin_themes"


def assemble(
    papers: Papers,
    brief: Brief,
    themes: Themes | None,
    synthesis: Synthesis | None,
    gaps: Gaps | None,
    exports: Exports | None,
    caveats: Caveats,
) -> Report:
    said, left_open, notes = synthesis or Synthesis(), gaps or Gaps(), synthesis.notes if synthesis else ()
    everything = Theme(name="All papers", papers=[paper.number for paper in papers.papers], leftover=True)
    report = Report(
        brief=brief,
        created_at=timestamp(time.time()),
        log=papers.log,
        themes=themes.themes if themes else [everything],
        points=themes.points if themes else (),
        methods=_gathered(each for paper in notes for each in paper.methods),
        datasets=_gathered(each for paper in notes for each in paper.datasets),
        trends=said.trends,
        agreements=said.agreements,
        disagreements=said.disagreements,
        limitations=[paper.limitations[0] for paper in notes if paper.limitations][:MOST_LIMITATIONS],
        gaps=left_open.gaps,
        opportunities=left_open.opportunities,
        thin_themes=left_open.thin_themes,
        papers=papers.papers,
        near_misses=papers.near_misses,
        references=[exports.references[paper.number] for paper in papers.papers] if exports else (),
        warnings=caveats.warnings,
        partial=caveats.partial,
        studies=said.studies,
        balance=balance_of(said.studies, papers.papers),
    )
    kinds = Counter(each.kind for each in report.log.dropped)
    report.log.off_topic, report.log.beyond_limit = kinds[EXCLUSION_OFF_TOPIC], kinds[EXCLUSION_BEYOND_LIMIT]
    report.log.otherwise_excluded = kinds.total() - report.log.off_topic - report.log.beyond_limit
    for paper in report.papers:
        paper.vector, paper.key = b"", exports.keys[paper.number] if exports else ""
    # A second finding is shown only if it can be read alone.
    shown = {
        each.paper: [*each.findings[:1], *(one for one in each.findings[1:2] if stands_alone(one.text))]
        for each in notes
    }
    for theme in report.themes:
        theme.findings.extend(finding for number in theme.papers for finding in shown.get(number, ()))
    report.summary.extend(said.summary or _summary(notes, papers))
    labels = {study.paper: label_of(study) for study in said.studies}
    for statement in report.summary:
        own = (labels.get(quote.paper, "") for quote in statement.quotes)
        statement.label = statement.label or "; ".join(filter(None, dict.fromkeys(own)))
    _explain_empty_sections(report, themes, synthesis, gaps)
    return report


def _gathered(statements: Iterable[Statement]) -> list[Statement]:
    """One for each name, with the sentences of all the papers that have it. The commonest comes first."""
    by_name: dict[str, Statement] = {}
    for each in statements:
        by_name.setdefault(each.text.casefold(), Statement(text=each.text, by_llm=each.by_llm)).quotes.append(
            each.quotes[0]
        )
    return sorted(by_name.values(), key=lambda each: -len(each.quotes))


def _summary(notes: Sequence[PaperNotes], papers: Papers) -> list[Statement]:
    """For when synthesis made none: the leading findings of the best papers."""
    sound = {paper.number for paper in papers.papers if may_speak_for_the_topic(paper, papers)}
    return [each.findings[0] for each in notes if each.findings and each.paper in sound][:SUMMARY_LENGTH]


def _explain_empty_sections(
    report: Report, themes: Themes | None, synthesis: Synthesis | None, gaps: Gaps | None
) -> None:
    reasons = dict(_NOTHING)
    if (dated := sum(bool(paper.year and paper.abstract) for paper in report.papers)) < FEWEST_DATED:
        reasons["trends"] = f"Trends need {FEWEST_DATED} papers with a year and an abstract, and there are {dated}."
    if report.balance:
        reasons["agreements"] = "No two papers are plainly on the same side of the question."
        reasons["disagreements"] = "No paper is plainly for while another is plainly against. The unclear ones may be."
    if not any(paper.abstract for paper in report.papers):
        reasons = dict.fromkeys(reasons, "None of the papers came with an abstract.")
    if themes is None:
        reasons["thin_themes"] = report.empty_sections["themes"] = "The clustering stage did not run."
    for name, reason in reasons.items():
        stage, output = ("gap analysis", gaps) if name in _OF_GAP_ANALYSIS else ("synthesis", synthesis)
        if not getattr(report, name):
            report.empty_sections[name] = f"The {stage} stage did not run." if output is None else reason
