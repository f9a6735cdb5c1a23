"""What a stage event says of the artifacts that a node handed on."""

from collections.abc import Sequence

from google.protobuf import any_pb2

from citebus.formats.names import spoken
from citebus.v1.answering_pb2 import Intent, Lookup, QuestionKind, Readings
from citebus.v1.artifacts_pb2 import Action, Answer, Candidates, Evidence, Focus, Matches, Queries, Route
from citebus.v1.flags_pb2 import Documents, Flags
from citebus.v1.papers_pb2 import Brief, Exports, Gaps, Papers, Publication, Synthesis, Themes

LONGEST_PREVIEW = 200


def describe(outputs: Sequence[any_pb2.Any]) -> tuple[dict[str, int], str]:
    """Counts and a preview. Candidates get no preview: most of them never become the run's evidence."""
    counts: dict[str, int] = {}
    preview = ""
    for output in outputs:
        if output.Unpack(route := Route()):
            preview = route.branch
        elif output.Unpack(focus := Focus()):
            counts["documents"], preview = focus.total, _about(focus)
        elif output.Unpack(intent := Intent()):
            preview = " ".join([spoken(QuestionKind.Name(intent.kind)), *intent.clause_types])
        elif output.Unpack(lookup := Lookup()):
            counts["excerpts"] = sum(len(entry.excerpts) for entry in lookup.entries)
        elif output.Unpack(readings := Readings()):
            counts["quotes"] = sum(len(reading.quotes) for reading in readings.readings)
        elif output.Unpack(queries := Queries()):
            counts["queries"], preview = len(queries.semantic) + len(queries.keyword), preview or _said(queries)
        elif output.Unpack(matches := Matches()):
            counts["matches"] = sum(len(ranking.matches) for ranking in matches.rankings)
        elif output.Unpack(candidates := Candidates()):
            counts["candidates"] = len(candidates.passages)
        elif output.Unpack(evidence := Evidence()):
            counts["passages"] = len(evidence.passages)
            preview = ", ".join(dict.fromkeys(passage.document for passage in evidence.passages))
        elif output.Unpack(documents := Documents()):
            counts["documents"] = len(documents.ids)
        elif output.Unpack(flags := Flags()):
            rules = [flag.rule_id for scan in flags.scans for flag in scan.flags]
            counts["flags"], preview = len(rules), ", ".join(dict.fromkeys(rules))
        elif output.Unpack(action := Action()):
            preview = " ".join(filter(None, (action.kind, action.query, action.document, action.section)))
        elif output.Unpack(answer := Answer()):
            counts["citations"], preview = len(answer.citations), answer.text
        else:
            counts, preview = _of_research(output) or (counts, preview)
    return counts, preview[:LONGEST_PREVIEW]


def _about(focus: Focus) -> str:
    missing = (f"nothing for “{each.words}”" for each in focus.missing)
    return ", ".join([*(each.name for each in focus.documents), *missing]) or "All documents"


def _said(queries: Queries) -> str:
    return queries.plan or "; ".join(dict.fromkeys([*queries.semantic, *queries.keyword]))


def _of_research(output: any_pb2.Any) -> tuple[dict[str, int], str] | None:
    if output.Unpack(brief := Brief()):
        queries = [*brief.variants, *brief.sub_questions]
        return {"concepts": len(brief.concepts), "variants": len(queries)}, "; ".join(queries or brief.concepts)
    if output.Unpack(papers := Papers()):
        return {"papers": len(papers.papers)}, "; ".join(paper.title for paper in papers.papers[:3])
    if output.Unpack(themes := Themes()):
        names = [theme.name for theme in themes.themes if not theme.leftover]
        return {"themes": len(names)}, "; ".join(names)
    if output.Unpack(synthesis := Synthesis()):
        counts = {"findings": sum(len(notes.findings) for notes in synthesis.notes)}
        return counts | {"agreements": len(synthesis.agreements), "disagreements": len(synthesis.disagreements)}, ""
    if output.Unpack(gaps := Gaps()):
        return {"gaps": len(gaps.gaps), "opportunities": len(gaps.opportunities)}, ""
    if output.Unpack(exports := Exports()):
        return {"references": len(exports.keys)}, ", ".join(file.format for file in exports.files)
    if output.Unpack(publication := Publication()):
        return {"papers": len(publication.report.papers)}, ", ".join(file.format for file in publication.files)
    return None
