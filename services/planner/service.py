"""Writes the queries for each retrieval leg, and picks the orchestrator's next action."""

from citebus.kit import Recovery, Service, Stage
from citebus.text.greetings import without_greeting
from citebus.text.words import content_terms
from citebus.v1.artifacts_pb2 import Queries

from .orchestration import orchestration
from .query_tools import tools

service = Service("planner")
service.include(tools, orchestration)


@service.node(Stage.QUERY, timeout=10, recovery=Recovery.SKIP)
async def plan(queries: Queries) -> Queries:
    """Drops a greeting from each query, keeps the telling words for the keyword leg, and says so."""
    semantic = [without_greeting(" ".join(query.split())) for query in queries.semantic]
    keyword = [_keywords(without_greeting(query)) for query in queries.keyword]
    summary = f"Search by meaning for “{'; '.join(semantic)}”, and by the words “{'; '.join(keyword)}”."
    return Queries(plan=summary, semantic=semantic, keyword=keyword, restated=queries.restated)


def _keywords(query: str) -> str:
    return " ".join(word.strip("?!,;") for word in query.split() if content_terms(word)) or query
