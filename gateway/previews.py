"""What a stage event says of the artifacts that a node handed on."""

from collections.abc import Sequence

from google.protobuf import any_pb2

from citebus.v1.artifacts_pb2 import Action, Answer, Candidates, Evidence, Matches, Queries, Route
from citebus.v1.flags_pb2 import Documents, Flags

LONGEST_PREVIEW = 200


def describe(outputs: Sequence[any_pb2.Any]) -> tuple[dict[str, int], str]:
    """Counts and a preview. Candidates get no preview: most of them never become the run's evidence."""
    counts: dict[str, int] = {}
    preview = ""
    for output in outputs:
        if output.Unpack(route := Route()):
            preview = route.branch
        elif output.Unpack(queries := Queries()):
            counts["queries"], preview = len(queries.semantic) + len(queries.keyword), _said(queries)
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
    return counts, preview[:LONGEST_PREVIEW]


def _said(queries: Queries) -> str:
    return queries.plan or "; ".join(dict.fromkeys([*queries.semantic, *queries.keyword]))
