"""The artifacts that lead from a question to its answer."""

import math

from citebus.errors import InvalidInputError
from citebus.formats.names import spoken
from citebus.v1.answering_pb2 import Intent, Lookup, QuestionKind, Readings
from citebus.v1.artifacts_pb2 import (
    Action,
    Answer,
    Candidates,
    Evidence,
    Focus,
    History,
    Matches,
    Queries,
    Question,
    Route,
)

from .registry import ArtifactType, Preview, Producer, register


async def _check_queries(queries: Queries, producer: Producer) -> Queries:
    most, longest = producer.state.limits.query_variants, producer.limits.question_characters
    queries.restated = queries.restated[:longest]
    for leg in queries.semantic, queries.keyword:
        variants = list(dict.fromkeys(query[:longest] for query in leg if query.strip()))
        leg[:] = variants[:most]
        if len(variants) > most:
            producer.warn(f"The {producer.node_id} stage made more queries than the pipeline's limit of {most}.")
    return queries


async def _check_matches(matches: Matches, producer: Producer) -> Matches:
    if not all(math.isfinite(match.score) for ranking in matches.rankings for match in ranking.matches):
        raise InvalidInputError(f"The {producer.node_id} stage gave a score that is not a finite number.")
    return matches


async def _check_candidates(claimed: Candidates, producer: Producer) -> Candidates:
    candidates, forged = await producer.state.rebuild(claimed, producer.node_id, producer.node_type)
    if forged:
        producer.warn(f"References that the {producer.node_id} stage may not add were dropped: {forged}.")
    return candidates


async def _check_answer(claimed: Answer, producer: Producer) -> Answer:
    answer, refused = producer.state.ledger.verify(claimed)
    if refused:
        producer.warn(f"Citations that did not match the evidence were removed: {refused}.")
    return answer


def _route(route: Route) -> Preview:
    return Preview(text=route.branch)


def _focus(focus: Focus) -> Preview:
    names = [each.name for each in focus.documents]
    names += [f"nothing for “{each.words}”" for each in focus.missing]
    return Preview({"documents": focus.total}, ", ".join(names) or "All documents")


def _intent(intent: Intent) -> Preview:
    return Preview(text=" ".join([spoken(QuestionKind.Name(intent.kind)), *intent.clause_types]))


def _queries(queries: Queries) -> Preview:
    every_query = [*queries.semantic, *queries.keyword]
    return Preview({"queries": len(every_query)}, queries.plan or "; ".join(dict.fromkeys(every_query)))


def _matches(matches: Matches) -> Preview:
    return Preview({"matches": sum(len(ranking.matches) for ranking in matches.rankings)})


def _candidates(candidates: Candidates) -> Preview:
    """It names no document, because most candidates never become the run's evidence."""
    return Preview({"candidates": len(candidates.passages)})


def _evidence(evidence: Evidence) -> Preview:
    names = dict.fromkeys(passage.document for passage in evidence.passages)
    return Preview({"passages": len(evidence.passages)}, ", ".join(names))


def _lookup(lookup: Lookup) -> Preview:
    return Preview({"excerpts": sum(len(entry.excerpts) for entry in lookup.entries)})


def _readings(readings: Readings) -> Preview:
    return Preview({"quotes": sum(len(reading.quotes) for reading in readings.readings)})


def _action(action: Action) -> Preview:
    parts = action.kind, action.query, action.document, action.section
    return Preview(text=" ".join(part for part in parts if part))


def _answer(answer: Answer) -> Preview:
    return Preview({"citations": len(answer.citations)}, answer.text)


register(ArtifactType(Question, is_run_input=True))
register(ArtifactType(History, is_run_input=True))
register(ArtifactType(Route, _route))
register(ArtifactType(Focus, _focus))
register(ArtifactType(Intent, _intent))
register(ArtifactType(Queries, _queries, _check_queries, is_run_input=True))
register(ArtifactType(Matches, _matches, _check_matches))
register(ArtifactType(Candidates, _candidates, _check_candidates, has_passages=True))
register(ArtifactType(Evidence, _evidence, has_passages=True))
register(ArtifactType(Lookup, _lookup, has_passages=True))
register(ArtifactType(Readings, _readings, has_passages=True))
register(ArtifactType(Action, _action))
register(ArtifactType(Answer, _answer, _check_answer, has_passages=True))
