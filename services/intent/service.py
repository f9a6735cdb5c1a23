"""Decides what a message asks for, and replies to those that ask for nothing."""

import re

from citebus.kit import Context, Recovery, Service, Stage
from citebus.text.greetings import is_only_greeting
from citebus.text.scan_requests import asks_only_for_a_scan
from citebus.v1.artifacts_pb2 import Answer, Question, Route
from citebus.v1.flags_pb2 import Documents

BRANCHES = "question", "greeting", "scan", "scan_and_question"

service = Service("intent")


@service.node(Stage.INTENT, timeout=10, recovery=Recovery.SKIP, branches=BRANCHES)
async def classify(question: Question, documents: Documents | None) -> Route:
    """Sends a greeting or thanks past retrieval, and a document to the scan. A question about it is answered too."""
    if documents:
        only_scan = documents.named or is_only_greeting(question.text) or asks_only_for_a_scan(question.text)
        return Route(branch="scan" if only_scan else "scan_and_question")
    return Route(branch="greeting" if is_only_greeting(question.text) else "question")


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
