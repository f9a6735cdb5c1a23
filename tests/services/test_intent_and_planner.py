import pytest

from citebus.services.intent.service import classify
from citebus.services.planner.service import plan
from citebus.v1.artifacts_pb2 import Queries, Question


@pytest.mark.parametrize(
    ("message", "branch"),
    [
        *((text, "greeting") for text in ("hi", "Good morning!", "OK, thanks a lot 🙂", "hello, how are you?")),
        *(
            (text, "question")
            for text in ("hi, what is the notice period?", "history", "Thanksgiving", "hi " * 2000 + "x")
        ),
    ],
    ids=lambda value: value[:20],
)
async def test_only_a_bare_greeting_skips_retrieval(message, branch):
    route, documents = await classify(Question(text=message), None, None)
    assert (route.branch, documents) == (branch, None)


@pytest.mark.parametrize(
    ("question", "semantic", "keyword"),
    [
        ("Hi,  what is the notice period?", "what is the notice period?", "notice period"),
        ("Great Plains invoice INV-2024-17", "Great Plains invoice INV-2024-17", "Great Plains invoice INV-2024-17"),
        ("Who are The Who?", "Who are The Who?", "Who are The Who?"),
    ],
)
async def test_each_leg_gets_its_own_query(question, semantic, keyword):
    queries = await plan(Queries(semantic=[question], keyword=[question]))
    assert (queries.semantic, queries.keyword) == ([semantic], [keyword])
    assert keyword in queries.plan
