import pytest

from citebus.v1.artifacts_pb2 import FOCUS_BASIS_KEPT, Turn
from tests.support.portfolio import BANK, BRIGHTWATER, HANDBOOK, LAW, PORTFOLIO, RACING, SUPPLY, about, cited, contract

OPENING = "What law governs the Brightwater MSA?"


@pytest.fixture(params=["conversation", "history"])
def talk(request, firm):
    """Asks the questions in turn, in a stored conversation or with a history of its own, and gives the last result."""

    async def ask(*questions, **last_options):
        conversation = (await firm.client.new_conversation()).id if request.param == "conversation" else ""
        history = []
        for question in questions:
            options = {"conversation_id": conversation} if conversation else {"history": history}
            result = await firm.client.ask(question, **options, **(last_options if question is questions[-1] else {}))
            history = [*history, Turn(question=question, answer=result.answer)]
        return result

    return ask


async def test_a_follow_up_keeps_the_document_past_a_greeting(talk):
    result = await talk(OPENING, "Can it be assigned?", "Thanks!", "And renewal?")
    assert (result.focus.basis, cited(result)) == (FOCUS_BASIS_KEPT, [BRIGHTWATER])
    assert "twelve (12) months" in result.answer


async def test_a_name_alone_keeps_the_question(talk):
    first = "When must invoices be paid under the Brightwater MSA?"
    result = await talk(first, "What about the Globex lease?", "And under the Norvane supply agreement?")
    assert (cited(result), "forty-five" in result.answer) == ([SUPPLY], True)


async def test_what_the_kept_document_lacks_is_not_taken_from_another(talk):
    for question in "Can it be assigned?", "How much is the sponsorship fee?":
        result = await talk("What law governs the Norvane supply agreement?", question)
        assert not result.answered
        assert not {BRIGHTWATER, BANK, RACING}.intersection(cited(result))


async def test_a_follow_up_on_a_missing_document_is_declined_too(talk):
    result = await talk(OPENING, "What law governs the Globex agreement?", "Can it be assigned?")
    assert (result.answered, result.focus.missing[0].words) == (False, "the Globex agreement")


async def test_a_list_and_a_new_subject_leave_the_document(talk):
    assert cited(await talk(OPENING, "Which contracts are governed by Texas law?")) == [BANK]
    assert cited(await talk(OPENING, "What is the hotel limit?")) == [HANDBOOK]
    assert not about(await talk(OPENING, "Can it be assigned?", new_subject=True))


async def test_a_list_can_be_narrowed_to_the_contracts_of_the_list_before(firm):
    options = {"conversation_id": (await firm.client.new_conversation()).id}
    assert set(cited(await firm.client.ask("Which contracts cap liability?", **options))) == {BRIGHTWATER, SUPPLY}
    assert cited(await firm.client.ask("Which of them restrict assignment?", **options)) == [BRIGHTWATER]


async def test_a_follow_up_stays_with_an_attachment(firm, tmp_path):
    (file := tmp_path / "offer.md").write_text(contract("Supply Agreement", "Zedmoor Ltd", LAW.format("Scotland")))
    options = {"conversation_id": (await firm.client.new_conversation()).id}
    await firm.client.ingest(file, **options)
    await firm.client.ask("Scan this contract.", attachments=["offer.md"], **options)
    result = await firm.client.ask("Which law applies?", **options)
    assert (cited(result), "Scotland" in result.answer) == (["offer.md"], True)


async def test_a_follow_up_on_a_deleted_document_does_not_fall_back_on_an_earlier_one(system):
    for name in BRIGHTWATER, BANK:
        await system.add(name, PORTFOLIO[name])
    options = {"conversation_id": (await system.client.new_conversation()).id}
    await system.client.ask(OPENING, **options)
    await system.client.ask("And under the distributor agreement?", **options)
    await system.client.delete(BANK)
    assert not about(await system.client.ask("Can it be assigned?", **options))
