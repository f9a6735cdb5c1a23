"""Scans that a message asks for."""

import json
from pathlib import Path

import pytest

from citebus.v1.query_pb2 import STAGE_STATE_PROGRESS
from tests.support.contracts import SUPPLY
from tests.support.system import running_system, states

LAW = "Which law governs the agreement?"


@pytest.fixture(scope="module")
async def desk(tmp_path_factory):
    async with running_system(tmp_path_factory.mktemp("desk")) as running:
        await running.add("Marrowgate supply.txt", SUPPLY)
        conversation = (await running.client.new_conversation()).id
        await running.add("draft [1].txt", SUPPLY, conversation_id=conversation)
        running.attached = {"conversation_id": conversation, "attachments": ["draft [1].txt"]}
        yield running


async def test_an_attachment_gets_progress_and_a_cited_summary(desk):
    events = [event async for event in desk.client.stream("Any red flags?", **desk.attached)]
    result = events[-1].result
    assert [node for node, state in states(result).items() if state == "finished"] == [
        "intent",
        "ingest",
        "scan",
        "answer",
    ]
    assert any(event.stage.state == STAGE_STATE_PROGRESS and event.stage.node == "scan" for event in events)
    assert "".join(event.token for event in events) == result.answer
    assert result.answer.startswith("draft (1).txt: 11 flags (3 high, ")
    assert {each.quote for each in result.citations} == {each.clause_text for each in result.scans[0].flags} - {""}
    assert all(
        SUPPLY[each.start : each.end] == each.quote and f"[{each.number}]" in result.answer for each in result.citations
    )
    assert await desk.client.flags(connection="default", document="Marrowgate supply.txt", playbook="nda") == []


async def test_a_question_about_an_attachment_is_answered_before_the_summary(desk):
    result = await desk.client.ask(LAW, playbook="nda", **desk.attached)
    answer, _, summary = result.answer.partition("\n\n")
    assert ("Texas" in answer, "against the playbook nda" in summary, result.warnings) == (True, True, [])
    assert [each.number for each in result.citations] == list(range(1, len(result.citations) + 1))


@pytest.mark.parametrize(
    ("message", "playbooks"),
    [
        ("Scan marrowgate supply.txt", ["commercial"]),
        ("Hi, please review the Marrowgate contract against the GDPR-Article-28 playbook.", ["gdpr-article-28"]),
        ("Check the notice period of Marrowgate", []),
        ("Scan draft [1].txt", []),
    ],
)
async def test_a_stored_document_is_scanned_by_name(desk, message, playbooks):
    result = await desk.client.ask(message)
    assert ([each.playbook for each in result.scans], "scan" in states(result)) == (playbooks, bool(playbooks))


async def test_a_layout_with_no_scan_node_leaves_attachments_unscanned(desk):
    layout = json.loads((Path(__file__).parents[1] / "authoring" / "layouts" / "default.json").read_text())
    layout["nodes"] = [node for node in layout["nodes"] if node["type"] != "scan"]
    await desk.client.post_layout(layout)
    result = await desk.client.ask(LAW, **desk.attached)
    await desk.client.end_layout()
    assert ("Texas" in result.answer, list(result.scans)) == (True, [])


async def test_with_the_scan_service_down_the_question_is_still_answered(desk):
    await desk.stop("scan")
    result = await desk.client.ask(LAW, **desk.attached)
    await desk.start("scan")
    assert ("Texas" in result.answer, result.partial, "scan stage was left out" in result.warnings[0]) == (True,) * 3


async def test_a_deep_mode_can_read_a_documents_flags(desk, chat):
    await desk.client.scan("Marrowgate supply.txt")
    actions = iter([{"action": "list_flags", "document": "Marrowgate supply.txt"}, {"action": "finalise"}])
    chat.script = lambda _: [json.dumps(next(actions))]
    await desk.use_llm(chat, "planner")
    result = await desk.client.search(LAW, mode="deep", top_k=1)
    assert "non-compete (high, open)" in chat.said()[1]
    assert any("competes with" in hit.text for hit in result.hits)
