import asyncio
from contextlib import aclosing

import pytest

from citebus.kit import Service, Stage
from citebus.services.planner.query_tools import expand_multi_query
from citebus.text.question_parts import parts_of
from citebus.v1.artifacts_pb2 import Answer, Queries
from tests.support.chat_server import HANG
from tests.support.system import eventually, stage, states

HISTORY = [{"question": "Tell me about {query} hotels.", "answer": "There is a limit."}]
LLM_TOOLS = "planner.rewrite", "planner.compress", "planner.translate", "planner.multi_query", "planner.keywords"


@pytest.fixture(scope="module")
async def handed_on(workshop):
    service = Service("probe")

    @service.node(Stage.GENERATION)
    async def show(queries: Queries) -> Answer:
        return Answer(text=f"{'; '.join(queries.semantic)} | {'; '.join(queries.keyword)}")

    await workshop.start(service)

    async def ask(node, reply, history=HISTORY, **fields):
        workshop.chat.script, workshop.chat.requests = [reply], []
        await workshop.chain(node, "probe.show", **fields)
        return await workshop.client.ask("and {target}?", pipeline="chain", history=history)

    return ask


@pytest.mark.parametrize(
    ("node", "reply", "asked", "queries"),
    [
        ("planner.rewrite", 'Here it is:\nNew query: "hotel cap"', "a vector store finds", "hotel cap | hotel cap"),
        (("planner.rewrite", {"target": "BM25 index"}), "cap", "a BM25 index finds", "cap | cap"),
        (("planner.rewrite", {"prompt": "{query}/{target}/{x}"}), "cap", "and {target}?/vector store/{x}", "cap | cap"),
        ("planner.compress", "Which limit?", "User: Tell me about {query} hotels.", "Which limit? | Which limit?"),
        (("planner.translate", {"target_language": "Welsh"}), "a?", "into Welsh", "a? | a?"),
        (
            "planner.multi_query",
            "1. a\n2) b\n- b\nc\nd",
            "Write 3 other",
            "and {target}?; a; b; c | and {target}?; a; b; c",
        ),
        (("planner.multi_query", {"count": 1, "include_original": False}), "a\nb", "Write 1 other", "a | a"),
        ("planner.keywords", "hotel, limit", "Query: and {target}?", "and {target}? | hotel, limit"),
    ],
    ids=range(8),
)
async def test_a_tool_makes_one_call_and_hands_on_its_queries(workshop, handed_on, node, reply, asked, queries):
    result = await handed_on(node, reply)
    assert (result.answer, result.warnings, result.run.llm_calls) == (queries, [], 1)
    assert (len(workshop.chat.requests), asked in workshop.chat.said()[1]) == (1, True)
    assert stage(result, "n0").uses_llm


@pytest.mark.parametrize("tool", LLM_TOOLS)
async def test_a_blank_reply_keeps_the_query(handed_on, tool):
    result = await handed_on(tool, " \n")
    assert (result.answer, result.partial) == ("and {target}? | and {target}?", False)


async def test_compression_makes_no_call_without_history(workshop, handed_on):
    result = await handed_on("planner.compress", "unused", history=[])
    assert (workshop.chat.requests, states(result)["n0"], result.warnings, result.partial) == ([], "skipped", [], False)


async def test_variants_past_the_pipelines_limit_are_cut_with_a_warning(handed_on):
    result = await handed_on("planner.multi_query", "a\nb\nc", limits={"query_variants": 2})
    assert result.answer == "and {target}?; a | and {target}?; a"
    assert "limit of 2" in result.warnings[0]


async def test_variants_are_searched_in_one_request_to_each_leg(workshop):
    workshop.chat.script = ["CCTV recordings\nmileage"]
    await workshop.chain("planner.multi_query", ("gateway.retrieve", {"dense": {"candidates": 1}, "use_rerank": False}))
    response = await workshop.client.search("hotel", pipeline="chain")
    assert [each.counts["matches"] for each in response.stages if each.node == "dense"] == [3 * 11]
    assert all(word in " ".join(hit.text for hit in response.hits) for word in ("CCTV", "Mileage", "hotel"))


async def test_passages_are_judged_against_the_restated_question_but_the_prompt_has_the_original(workshop):
    workshop.chat.script = ["What is the hotel limit?"]
    await workshop.chain("planner.translate", "gateway.retrieve", ("answer.compose", {"run_llm": False}))
    question = "Wie viel darf eine Übernachtung kosten?"
    hit = (await workshop.client.search(question, pipeline="chain")).hits[0]
    assert ("hotel limit" in hit.text, hit.scores["rerank"] > 0) == (True, True)
    assert (
        f"Question: {question}" in (await workshop.client.ask(question, pipeline="chain", test=True)).final_prompt.user
    )


@pytest.mark.parametrize("tool", [*LLM_TOOLS, "rerank.llm_select"])
async def test_a_client_that_leaves_closes_the_tools_connection(workshop, tool):
    chat = workshop.chat
    chat.script, chat.requests, chat.disconnected = [HANG], [], asyncio.Event()
    await workshop.chain(tool, "gateway.retrieve", "answer.compose")
    async with aclosing(workshop.client.stream("hotel?", pipeline="chain", history=HISTORY)) as events:
        await anext(events)
        await eventually(lambda: chat.requests)
    await asyncio.wait_for(chat.disconnected.wait(), 20)


async def test_with_no_llm_each_tool_is_skipped_with_a_warning(system):
    await system.add("lease.txt", "The rent is £900 a month.")
    await system.chain(*LLM_TOOLS, "gateway.retrieve", "rerank.llm_select", "answer.compose")
    result = await system.client.ask("How much is the rent?", pipeline="chain", history=HISTORY)
    assert (result.answer, result.partial, result.run.llm_calls) == ("The rent is £900 a month. [1]", True, 0)
    assert [node for node, state in states(result).items() if state == "skipped"] == [
        "n0",
        "n1",
        "n2",
        "n3",
        "n4",
        "n6",
    ]
    assert ["No LLM is configured" in warning for warning in result.warnings] == [True] * 6


@pytest.mark.parametrize(
    ("question", "variant"),
    [
        ("Was INV-2024-17 paid under § 7.2(a)?", "INV-2024-17 § 7.2(a)"),
        ('Where is "force majeure" or “act of God” in PO12345?', "force majeure act of God PO12345"),
        ("What does clause 14.1. say?", "14.1"),
        ("Is the non-compete of 2020 for 90 days, and/or longer?", None),
    ],
)
async def test_identifiers_make_one_more_keyword_query(question, variant):
    queries = await expand_multi_query(Queries(semantic=[question], keyword=[question]))
    assert (queries.semantic, queries.keyword) == ([question], [question, *filter(None, [variant])])


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is the rent and who pays for repairs?", ["What is the rent?", "who pays for repairs?"]),
        ("Hi! What is the rent? Also, can I keep a dog?", ["What is the rent?", "can I keep a dog?"]),
        ("When does Acme pay, and does it pay interest?", ["When does Acme pay?", "does it pay interest?"]),
        ("When and how can the tenant leave?", None),
        ("Who signs and is responsible for terms and conditions?", None),
        ("What is the fee, which the supplier set?", None),
    ],
)
def test_only_a_compound_question_is_split(question, parts):
    assert parts_of(question) == (parts or [question])
