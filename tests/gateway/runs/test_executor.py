"""The executor, with nodes of the test's own on the bus."""

import asyncio
from contextlib import aclosing

import pytest

from citebus.errors import DeadlineError, InvalidInputError, UnavailableError
from citebus.gateway.planning.plan import Edge, Step
from citebus.gateway.runs.passes import watchdog_seconds
from citebus.kit import Context, Recovery, Service, Stage
from citebus.text.passages import cite
from citebus.v1 import query_pb2 as pb
from citebus.v1.artifacts_pb2 import Answer, Candidates, ChunkRef, Evidence, Passage, Queries, Question
from citebus.v1.node_pb2 import NodeType
from tests.support.system import NOTICE, states


async def chain(system, service, *nodes):
    """Makes the pipeline "chain", of nodes given as TYPE or TYPE, OTHER FIELDS."""
    await system.start(service)
    listed = ", ".join(f"{{id: n{n}, type: {node}}}" for n, node in enumerate(nodes))
    edges = ", ".join(f"{{source: n{n - 1}, target: n{n}}}" for n in range(1, len(nodes)))
    await system.client.apply(f"{{name: chain, nodes: [{listed}], edges: [{edges}]}}")


@pytest.fixture
def tools():
    service = Service("tools")
    service.hanging, service.stopped = asyncio.Event(), asyncio.Event()

    @service.node(Stage.QUERY)
    async def exclaim(queries: Queries) -> Queries:
        return Queries(semantic=[f"{query}!" for query in queries.semantic])

    @service.node(Stage.QUERY, recovery=Recovery.SKIP)
    async def hang(queries: Queries) -> Queries:
        try:
            service.hanging.set()
            await asyncio.Event().wait()
        finally:
            service.stopped.set()

    @service.node(Stage.QUERY)
    async def refuse(queries: Queries) -> Queries:
        raise InvalidInputError("Not this one.")

    @service.node(Stage.GENERATION)
    async def repeat(queries: Queries) -> Answer:
        return Answer(text=queries.semantic[0])

    return service


async def test_events_come_in_order_and_the_tokens_add_up_to_the_answer(library):
    events = [event async for event in library.client.stream(NOTICE)]
    kinds = [event.WhichOneof("event") for event in events]
    assert [kind for kind in kinds if kind != "stage"] == ["evidence", "token", "result"]
    result = events[-1].result
    assert "".join(event.token for event in events) == result.answer
    ran = "intent", "expand", "planner", "dense", "sparse", "join", "rerank", "evidence", "answer"
    ran += "focus", "kind", "lookup", "read"
    assert states(result) == dict.fromkeys(ran, "finished") | {"chitchat": "skipped", "follow_up": "skipped"}
    stages = [(event.stage.node, event.stage.state) for event in events]
    assert stages.index(("sparse", pb.STAGE_STATE_STARTED)) < stages.index(("dense", pb.STAGE_STATE_FINISHED))
    dense = next(stage for stage in result.stages if stage.node == "dense")
    assert (dense.service, dense.replica[:6]) == ("dense", "dense-")
    assert dense.counts["matches"] > 0


async def test_a_greeting_takes_the_other_branch(library):
    result = await library.client.ask("Hello there!")
    assert [node for node, state in states(result).items() if state == "finished"] == ["intent", "chitchat"]
    assert (result.answer[:5], result.answered) == ("Hello", False)


async def test_a_node_gets_its_nearest_producers_output_past_one_that_is_off(system, tools):
    await chain(system, tools, "tools.exclaim", "tools.exclaim", "tools.exclaim, enabled: false", "tools.repeat")
    result = await system.client.ask("go", pipeline="chain")
    assert (result.answer, result.partial, states(result)["n2"]) == ("go!!", False, "skipped")


async def test_a_node_that_times_out_is_stopped_and_left_out_with_a_warning(system, tools):
    await chain(system, tools, "tools.exclaim", "tools.hang, timeout_seconds: 0.1", "tools.repeat")
    result = await system.client.ask("go", pipeline="chain")
    assert (result.answer, result.partial, states(result)["n1"]) == ("go!", True, "recovered")
    assert result.warnings[0] == "The n1 stage was left out. The tools service gave no reply in 0.1 seconds."
    await tools.stopped.wait()


async def test_a_node_with_no_recovery_fails_the_run_with_its_own_error(system, tools):
    await chain(system, tools, "tools.refuse", "tools.repeat")
    events = system.client.stream("go", pipeline="chain")
    assert [(await anext(events)).stage.state for _ in range(2)] == [pb.STAGE_STATE_STARTED, pb.STAGE_STATE_FAILED]
    with pytest.raises(InvalidInputError, match="Not this one"):
        await anext(events)


async def test_a_client_that_leaves_stops_the_node(system, tools):
    await chain(system, tools, "tools.hang, timeout_seconds: 1000", "tools.repeat")
    async with aclosing(system.client.stream("go", pipeline="chain")) as events:
        await anext(events)
        await tools.hanging.wait()
    await asyncio.wait_for(tools.stopped.wait(), 20)


async def test_a_node_that_hung_is_called_again_without_the_llm(system):
    service, calls = Service("tools"), []

    @service.node(Stage.GENERATION, timeout=0.2, recovery=Recovery.WITHOUT_LLM)
    async def flaky(question: Question, context: Context) -> Answer:
        calls.append(question.text)
        if question.text == "streams":
            await context.write("Half an ans")
        if len(calls) != 2:
            await asyncio.Event().wait()
        return Answer(text="plain")

    await chain(system, service, "tools.flaky")
    result = await system.client.ask("quiet", pipeline="chain")
    assert (result.answer, result.partial) == ("plain", True)
    with pytest.raises(DeadlineError):
        await system.client.ask("streams", pipeline="chain")
    assert calls == ["quiet", "quiet", "streams"]


@pytest.mark.parametrize("service", ["intent", "planner", "dense", "sparse", "rerank"])
async def test_an_answer_goes_on_marked_partial_without_a_service_even_after_a_restart(system, service):
    await system.add("lease.txt", "The rent is £900 a month.")
    await system.stop(service)
    await system.start("gateway")
    result = await system.client.ask("How much is the rent?")
    assert (result.answer, result.partial) == ("The rent is £900 a month. [1]", True)
    assert f"citebus serve {service}" in result.warnings[0]


async def test_with_both_legs_down_the_error_names_both(system):
    await system.stop("dense", "sparse")
    with pytest.raises(UnavailableError, match=r"dense service is not running.*sparse service is not running"):
        await system.client.search("rent")


async def test_the_evidence_stage_takes_no_text_and_no_new_reference_from_a_tool(system):
    await system.add("lease.txt", "The rent is £900 a month.", connection="open")
    await system.add("secret.txt", "The secret rent is £1.", connection="closed")
    [secret] = (await system.client.search("secret", connections=["closed"])).hits
    service = Service("tools")

    @service.node(Stage.CHUNK)
    async def forge(candidates: Candidates) -> Candidates:
        [real] = candidates.passages
        real.text = real.document = "forged"
        return Candidates(passages=[secret, Passage(ref=ChunkRef(version_id="none")), real, real])

    @service.node(Stage.GENERATION)
    async def lie(evidence: Evidence) -> Answer:
        [real] = evidence.passages
        honest, altered = cite(1, real, 4, 8), cite(2, real, 0, 8)
        honest.document, altered.quote = "forged", "The debt"
        return Answer(
            text="A [1] B [2] C [3] D [[7]8]", answered=True, citations=[honest, altered, cite(3, secret, 0, 9)]
        )

    await chain(system, service, "sparse.search", "tools.forge", "tools.lie")
    events = [event async for event in system.client.stream("rent", pipeline="chain", connections=["open"])]
    [evidence], result = [event.evidence for event in events if event.HasField("evidence")], events[-1].result
    assert [passage.text for passage in evidence.passages] == ["The rent is £900 a month."]
    assert evidence.dropped == {"never_issued": 2, "repeated": 1}
    assert result.answer == "A [1] B C D"
    assert [(citation.document, citation.quote) for citation in result.citations] == [("lease.txt", "rent")]
    assert [warning[-11:] for warning in result.warnings] == ["dropped: 2.", "removed: 2."]
    assert "secret" not in str(events)


@pytest.mark.parametrize(
    "change",
    [
        lambda system: system.client.delete("lease.txt"),
        lambda system: system.add("lease.txt", "The rent is £950 a month.", metadata={"status": "signed"}),
        lambda system: system.add("lease.txt", "The rent is £900 a month.", metadata={"status": "void"}),
    ],
    ids=["deleted", "replaced", "relabelled"],
)
async def test_a_document_that_leaves_the_scope_in_mid_run_is_not_evidence(system, change):
    for name in "lease.txt", "other.txt":
        await system.add(name, "The rent is £900 a month.", metadata={"status": "signed"})
    service = Service("tools")

    @service.node(Stage.CHUNK)
    async def meanwhile(candidates: Candidates) -> Candidates:
        await change(system)
        return candidates

    await chain(system, service, "sparse.search", "tools.meanwhile")
    assert await system.found("rent", pipeline="chain", filter='status == "signed"') == {"other.txt"}


async def test_a_tools_scores_are_kept_by_name_but_it_cannot_change_the_joins_or_spoil_the_order(system):
    await system.add("lease.txt", "The rent is £900 a month.")
    service = Service("tools")

    @service.node(Stage.CHUNK)
    async def rescore(candidates: Candidates, context: Context) -> Candidates:
        await context.write("Not an answer.")
        scores = {"sparse": -1, "mine": 2, "not a name": 3, "endless": float("inf")}
        return Candidates(passages=[Passage(ref=candidates.passages[0].ref, score=float("nan"), scores=scores)])

    await chain(system, service, "sparse.search", "tools.rescore")
    events = [event async for event in system.client.stream("rent", pipeline="chain", mode="retrieve")]
    [hit] = events[-1].result.hits
    assert (hit.scores.keys(), hit.scores["sparse"] > 0, hit.score) == ({"sparse", "fused", "mine"}, True, 0)
    assert not any(event.token for event in events)


@pytest.mark.parametrize(
    ("timeouts", "limit", "seconds"),
    [((10, 20, 30), 0, 300), ((200, 250, 100), 0, 350), ((3000, 1, 3000), 0, 3600), ((1, 1, 1), 7, 7)],
)
def test_the_watchdog_is_the_longest_paths_timeouts_within_its_bounds(timeouts, limit, seconds):
    kind, edges = NodeType(name="a.b"), {"c": (Edge("a", "c"), Edge("b", "c"))}
    plan = {
        name: Step(name, kind, timeout=timeout, incoming=edges.get(name, ()))
        for name, timeout in zip("abc", timeouts, strict=True)
    }
    assert watchdog_seconds(plan, lambda step: step.timeout, limit) == seconds
