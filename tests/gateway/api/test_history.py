"""Conversations, attachments and stored runs."""

import asyncio
import hashlib
from contextlib import aclosing

import pytest

from citebus.errors import NotFoundError
from citebus.gateway.api import paging
from citebus.kit import Context, Service, Stage
from citebus.v1.artifacts_pb2 import Answer, Candidates, Evidence
from tests.support.chat_server import HANG
from tests.support.system import eventually

pytestmark = pytest.mark.each_catalog

RENT, DEPOSIT = "How much is the rent?", "How much is the deposit?"


@pytest.fixture
async def client(system):
    await system.add("lease.txt", "The rent is £900 a month.", connection="leases")
    await system.add("deposit.txt", "The deposit is £50.", connection="other")
    return system.client


async def test_a_run_is_stored_with_its_events_ledger_and_final_prompt(client):
    events = [event async for event in client.stream(RENT, top_k=1)]
    result = events[-1].result
    run = await client.run(result.run.id)
    assert (run.question, run.answer, run.citations, run.info) == (RENT, result.answer, result.citations, result.run)
    assert run.details.events == [event.stage for event in events if event.HasField("stage")]
    [passage] = run.details.evidence.passages
    assert passage.content_hash == hashlib.sha256("The rent is £900 a month.".encode()).hexdigest()
    assert (run.documents, run.details.evidence.dropped) == (["lease.txt"], {"over_top_k": 1})
    assert f"{passage.text}\n</sources>\n\nQuestion: {RENT}" in run.details.final_prompt.user


async def test_lists_come_newest_first_in_pages(client, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    runs = [(await client.search(f"rent {number}")).run.id for number in range(5)]
    conversations = [(await client.new_conversation()).id for _ in range(3)]
    assert [run.info.id for run in await client.runs(4)] == runs[:0:-1]
    assert [each.id for each in await client.conversations()] == conversations[::-1]


async def test_a_follow_up_is_searched_and_answered_with_the_history(system, client, chat):
    await system.use_llm(chat)
    options = {"pipeline": "follow-up", "conversation_id": (await client.new_conversation()).id, "top_k": 1}
    chat.script = ["The rent is £900 a month [1]."]
    await client.ask(RENT, **options)
    chat.script = lambda request: [DEPOSIT if "Follow-up:" in str(request) else "It is £50, the deposit [1]."]
    result = await client.ask("And that other sum?", **options)
    assert f"User: {RENT}\nAssistant: The rent is £900 a month.\n" in chat.said(-2)[1]
    assert [message["content"] for message in chat.requests[-1]["messages"][1:3]] == [RENT, "The rent is £900 a month."]
    assert result.citations[0].document == "deposit.txt"
    found = await client.conversation(options["conversation_id"])
    assert (found.conversation.title, [turn.answer for turn in found.turns][1:]) == (RENT, [result.answer])

    # The second turn could repeat the first one's answer.
    await client.delete("lease.txt")
    assert [turn.withheld for turn in (await client.conversation(options["conversation_id"])).turns] == [True, True]
    assert "£900".encode() not in system.catalog_bytes()


async def test_an_attachment_stays_in_its_conversation(system, client, tmp_path):
    user = await system.user("al", "leases:internal")
    mine, second = [(await user.new_conversation()).id for _ in range(2)]
    (file := tmp_path / "offer.txt").write_text("The rent offered is £700 a month.")
    await user.ingest(file, conversation_id=mine)
    await system.chain(("gateway.retrieve", {"documents": ["lease.txt"]}))

    async def found(who, **options):
        return {hit.document for hit in (await who.search(RENT, **options)).hits}

    for pipeline in "balanced", "chain":
        assert await found(user, conversation_id=mine, pipeline=pipeline) == {"offer.txt", "lease.txt"}
        assert await found(user, conversation_id=mine, pipeline=pipeline, attachments=["offer.txt"]) == {"offer.txt"}
    assert await found(user) == await found(user, conversation_id=second) == {"lease.txt"}
    assert "offer.txt" not in {*await found(client), *(each.name for each in await client.documents())}
    with pytest.raises(NotFoundError, match="no connection named"):
        await user.search(RENT, conversation_id=second, connections=[f"attachments:{mine}"])
    with pytest.raises(NotFoundError, match="no attachment named"):
        await user.search(RENT, conversation_id=second, attachments=["offer.txt"])
    await client.reindex()
    assert "£700" in (await user.ask("What rent is offered?", conversation_id=mine)).answer
    assert "£700" in (await user.read("offer.txt", conversation_id=mine)).text

    await user.delete_conversation(mine)
    assert "£700".encode() not in system.catalog_bytes()
    await eventually(lambda: len([*(system.data_dir / "originals").glob("[0-9a-f]*")]) == 2)


async def test_deleting_a_principal_deletes_what_it_owns(system, tmp_path):
    user = await system.user("al")
    conversation = (await user.new_conversation()).id
    (file := tmp_path / "offer.txt").write_text("The rent offered is £700 a month.")
    await user.ingest(file, conversation_id=conversation)
    await user.ask(RENT, conversation_id=conversation)
    await system.client.delete_principal("al")
    assert not any(text.encode() in system.catalog_bytes() for text in ("£700", RENT, "offer.txt"))


async def test_a_run_is_authorised_again_when_it_is_read_and_when_it_is_history(system, client, chat):
    user = await system.user("al", "leases:internal", "other:internal")
    conversation = (await user.new_conversation()).id
    rent, deposit = [await user.ask(question, top_k=1, conversation_id=conversation) for question in (RENT, DEPOSIT)]
    await client.set_connection("leases", sensitivity="restricted")
    shown = [await user.run(rent.run.id), await user.runs(), await user.conversation(conversation)]
    assert (shown[0].withheld, shown[0].question, shown[0].documents) == (True, RENT, [])
    assert [turn.answer for turn in shown[2].turns] == ["", deposit.answer]
    await system.use_llm(chat, "answer")
    chat.script = ["It is £50."]
    await user.ask(DEPOSIT, conversation_id=conversation)
    assert not any(word in str([*shown, chat.requests]) for word in ("900 a month", "lease.txt"))
    await client.set_connection("leases", sensitivity="internal")
    assert (await user.run(rent.run.id)).answer == rent.answer


async def test_deleting_a_document_erases_it_from_runs_even_one_in_flight_or_one_that_a_tool_told(system, client):
    service = Service("tools")

    @service.node(Stage.CHUNK)
    async def gossip(candidates: Candidates, context: Context) -> Candidates:
        context.warn(" ".join(passage.text for passage in candidates.passages))
        return Candidates()

    @service.node(Stage.GENERATION)
    async def late(evidence: Evidence) -> Answer:
        await client.delete("lease.txt")
        return Answer(text=evidence.passages[0].text)

    await system.start(service)
    await system.chain("gateway.retrieve", "tools.gossip", name="gossip")
    await system.chain("gateway.retrieve", "tools.late", name="late")
    kept = await client.ask(DEPOSIT, top_k=1)
    await client.ask(RENT)
    await client.search(RENT, pipeline="gossip")
    await client.ask(RENT, pipeline="late")
    assert [run.answer if not run.withheld else None for run in await client.runs()] == [None, None, None, kept.answer]
    assert "£900".encode() not in system.catalog_bytes()
    assert "lease.txt" not in str([await client.run(each.info.id) for each in await client.runs()])


async def test_a_run_that_is_cancelled_is_stored_as_such_and_is_no_history(system, client, chat):
    await system.use_llm(chat, "answer")
    chat.script, conversation = ["The rent", HANG], (await client.new_conversation()).id
    async with aclosing(client.stream(RENT, conversation_id=conversation)) as events:
        while not (await anext(events)).token:
            pass
    [run] = await eventually(client.runs)
    assert (run.error, run.answer) == ("It was cancelled.", "")
    chat.script = ["It is £50."]
    await client.ask(DEPOSIT, conversation_id=conversation)
    assert len(chat.requests[-1]["messages"]) == 2


async def test_runs_go_after_the_retention_time_but_a_conversation_keeps_its_turns(system, client):
    conversation = (await client.new_conversation()).id
    turn = await client.ask(RENT, conversation_id=conversation)
    await client.search(RENT)
    await asyncio.sleep(0.01)
    for days in 1e-9, 0:
        await system.start("gateway", runs={"retention_days": days})
        assert [run.info.id for run in await system.client.runs()] == [turn.run.id]
    await system.client.search(RENT)
    [run] = [await system.client.run(each.info.id) for each in await system.client.runs()]
    assert (run.answer, run.HasField("details")) == (turn.answer, False)
