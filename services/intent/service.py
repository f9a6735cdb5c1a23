"""Decides what a message asks for, and replies to those that ask for nothing."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.models.lazy import Lazy
from citebus.models.loading import load_embedder
from citebus.settings import ModelSettings
from citebus.text.greetings import is_only_greeting, without_greeting
from citebus.text.scan_requests import asks_only_for_a_scan, scan_request
from citebus.v1.answering_pb2 import Intent
from citebus.v1.artifacts_pb2 import Answer, Focus, Queries, Question, Route
from citebus.v1.flags_pb2 import Documents

from .classifier import Classifier, fitted_classifier
from .recognising import intent_of

BRANCHES = "question", "greeting", "scan", "scan_and_question"


async def _classifier(settings: ModelSettings) -> Classifier:
    if settings.intent:
        settings = settings.model_copy(update={"embedding": settings.intent, "query_prompt": "", "passage_prompt": ""})
    embedder = await asyncio.to_thread(load_embedder, settings)
    return await fitted_classifier(embedder, settings.cache_dir)


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Lazy[Classifier]]:
    async with Lazy(lambda: _classifier(host.settings.models), "CITEBUS_MODELS__INTENT") as classifier:
        yield classifier


service = Service("intent", setup)


@service.node(Stage.INTENT, timeout=10, recovery=Recovery.SKIP, branches=BRANCHES)
async def classify(question: Question, attached: Documents | None, context: Context) -> tuple[Route, Documents | None]:
    """Sends a greeting or thanks past retrieval, and a document to the scan. A question about it is answered too."""
    request = scan_request(question.text)
    if attached:
        only_scan = is_only_greeting(question.text) or asks_only_for_a_scan(question.text)
        branch = "scan" if only_scan else "scan_and_question"
        return Route(branch=branch), Documents(ids=attached.ids, playbook=request.playbook)
    if request.target:
        named = await context.find_to_scan(request.target)
        if named.ids:
            return Route(branch="scan"), Documents(ids=named.ids, named=True, playbook=request.playbook)
    return Route(branch="greeting" if is_only_greeting(question.text) else "question"), None


@service.node(Stage.QUERY, timeout=120, recovery=Recovery.SKIP)
async def recognise(question: Question, queries: Queries, focus: Focus | None, classifier: Lazy[Classifier]) -> Intent:
    """Tells whether the question asks for a clause, a free fact, a list, a count, a comparison or a summary."""
    asked = focus.question if focus else without_greeting(queries.restated or question.text)
    return await intent_of(asked, await classifier.get())


@service.node(Stage.GENERATION, timeout=10)
async def chitchat(question: Question, context: Context) -> Answer:
    """Replies to a greeting or thanks, with no retrieval and no LLM."""
    if re.search(r"(?i)thank|thx|cheers", question.text):
        reply = "You're welcome."
    elif re.search(r"(?i)bye|see you", question.text):
        reply = "Goodbye."
    else:
        reply = "Hello. Ask me about your documents, and I will show you where they say it."
    await context.write(reply)
    return Answer(text=reply)
