import pytest

from citebus.errors import NotFoundError
from citebus.kit import Context, Recovery, Service, Stage
from citebus.v1.artifacts_pb2 import Answer, Candidates, Evidence, Matches, Queries, Question
from citebus.v1.settings_pb2 import RerankSettings


def test_a_handlers_annotations_are_its_declaration():
    service = Service("mine")

    @service.node(Stage.CHUNK, timeout=5, recovery=Recovery.SKIP)
    async def tool(
        question: Question, extra: Evidence | None, legs: list[Matches], settings: RerankSettings, context: Context
    ) -> tuple[Candidates, Queries]:
        """Does a thing
        on two lines.

        And says why.
        """

    declared = service.nodes["mine.tool"].declaration
    assert [(need.type, need.optional, need.many) for need in declared.needs] == [
        ("citebus.v1.Question", False, False),
        ("citebus.v1.Evidence", True, False),
        ("citebus.v1.Matches", False, True),
    ]
    assert declared.gives == ["citebus.v1.Candidates", "citebus.v1.Queries"]
    assert declared.settings_type == "citebus.v1.RerankSettings"
    assert declared.description == "Does a thing on two lines."
    assert (declared.stage, declared.recovery, declared.timeout_seconds) == (Stage.CHUNK, Recovery.SKIP, 5)


def test_a_handler_without_annotations_is_refused_when_it_is_declared():
    async def vague(question) -> Answer: ...

    with pytest.raises(TypeError, match=r"mine\.vague must annotate"):
        Service("mine").node(Stage.QUERY)(vague)


async def test_a_handler_can_report_embed_and_read_but_only_within_the_runs_scope(system):
    inside = await system.add("inside.txt", "The door code is 1234.", connection="open")
    outside = await system.add("outside.txt", "The safe code is 9999.", connection="closed")
    service = Service("mine")

    @service.node(Stage.GENERATION)
    async def peek(question: Question, context: Context) -> Answer:
        await context.progress("Reading.")
        context.warn("Be careful.", partial=True)
        vectors = await context.embed(["a dog", "a puppy", "an invoice"])
        assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
        return Answer(text=(await context.read_document(question.text)).text)

    await system.start(service)
    await system.client.apply("{name: peek, nodes: [{id: peek, type: mine.peek}]}")
    events = [e async for e in system.client.stream(inside.document_id, pipeline="peek", connections=["open"])]
    assert "Reading." in [event.stage.detail for event in events]
    result = events[-1].result
    assert (result.answer, result.partial, result.warnings[0]) == ("The door code is 1234.", True, "Be careful.")
    with pytest.raises(NotFoundError):
        await system.client.ask(outside.document_id, pipeline="peek", connections=["open"])
