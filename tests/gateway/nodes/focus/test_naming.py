import json

import pytest

from tests.support.portfolio import BANK, BRIGHTWATER, HANDBOOK, HISTORY, NDA, PORTFOLIO, RACING, SUPPLY, about, cited
from tests.support.system import stage, states


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("the Brightwater agreement", {BRIGHTWATER}),
        ("the brightwater msa", {BRIGHTWATER}),
        ("THE BRIGHTWATER ANALYTICS LTD CONTRACT", {BRIGHTWATER}),
        ("Brightwater's master services agreement", {BRIGHTWATER}),
        ("brightwaters contract", {BRIGHTWATER}),
        ("the Brigthwater deal", {BRIGHTWATER}),
        ("the signed Brightwater agreement", {BRIGHTWATER}),
        ("our contract with Brightwater Analytics, Ltd.", {BRIGHTWATER}),
        ("the agreement between Tessaly and Brightwater", {BRIGHTWATER}),
        ("Brightwater Analytics, Ltd.'s agreement", {BRIGHTWATER}),
        ("this: consider Brightwater's master services agreement", {BRIGHTWATER}),
        ("this: consider Texas Racing's agreement", {RACING}),
        ("scan_0019.md", {BRIGHTWATER}),
        ("the Norvane supply agreement", {SUPPLY}),
        ("the Norvane confidentiality agreement", {NDA}),
        ("the NDA", {NDA}),
        ("the Norvane agreement", {SUPPLY, NDA}),
        ("the Brightwater and Norvane agreements", {BRIGHTWATER, SUPPLY, NDA}),
        ("the Bank of Northern Trade agreement", {BANK}),
        ("our contract with bank of northern trade", {BANK}),
        ("the distribution agreement", {BANK}),
        ("the Texas Racing contract", {RACING}),
    ],
)
async def test_a_document_is_found_however_it_is_named_and_each_one_answers(firm, name, documents):
    result = await firm.client.ask(f"What law governs {name}?")
    assert (about(result), set(cited(result)), result.answered) == (documents, documents, True)
    if len(documents) > 1:
        assert {line.partition(": ")[0] for line in result.answer.splitlines()} == documents


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("the Globex agreement", []),
        ("the globex agreement", []),
        ("our contract with Globex", []),
        ("Globex's lease", []),
        ("the Global Trade agreement", [BANK]),
        ("the Bank of Scotland agreement", []),
        ("the Brightwater NDA", [BRIGHTWATER]),
        ("the Brightwater supply agreement", [BRIGHTWATER]),
        ("the agreement between Brightwater and Globex", [BRIGHTWATER]),
        ("scan_0099.md", []),
    ],
)
async def test_a_document_that_is_not_there_is_declined_with_the_nearest_names(firm, name, nearest):
    result = await firm.client.ask(f"What law governs {name}?")
    [missing] = result.focus.missing
    assert (result.answered, cited(result), missing.words in name) == (False, [], True)
    assert result.answer.startswith(f"The documents don't say. None of the documents searched is “{missing.words}”.")
    assert all(each in result.answer for each in nearest)


@pytest.mark.parametrize(
    "question",
    [
        "What is the hotel limit?",
        "Which contracts are governed by Texas law?",
        "What is the total contract value?",
        "What is a supply agreement?",
        "What is the remote work policy?",
        "Which bank holds the deposit?",
    ],
)
async def test_ordinary_words_name_no_document(firm, question):
    focus = (await firm.client.ask(question)).focus
    assert (list(focus.documents), list(focus.missing), focus.question) == ([], [], question)


async def test_a_partys_bare_name_finds_its_contract_and_is_asked_about_by_its_role(firm):
    result = await firm.client.ask("how soon must brightwater report a loss of personal data?")
    assert result.focus.question == "how soon must the Supplier report a loss of personal data?"
    assert (cited(result), "48 hours" in result.answer) == ([BRIGHTWATER], True)


async def test_an_agreement_that_an_article_speaks_of_is_not_missing(firm):
    result = await firm.client.ask("Where was the Stormont Agreement signed?")
    assert (cited(result), "Belfast" in result.answer) == ([HISTORY], True)


async def test_a_typo_is_pointed_out(firm):
    [warning] = (await firm.client.ask("What law governs the Brightwatr agreement?")).warnings
    assert "“the Brightwatr agreement”" in warning
    assert BRIGHTWATER in warning


async def test_a_search_is_focused_without_the_name_and_never_declines(firm):
    focused = await firm.client.search("payment in the Norvane supply agreement")
    assert {hit.document for hit in focused.hits} == about(focused) == {SUPPLY}
    assert "Norvane" not in stage(focused, "planner").preview
    unfocused = await firm.client.search("the hotel limit in the Globex agreement")
    assert (unfocused.hits[0].document, list(unfocused.focus.missing)) == (HANDBOOK, [])


async def test_a_chosen_document_is_the_focus_and_does_not_answer_for_another(firm):
    assert "New York" in (await firm.client.ask("Which law applies?", documents=[SUPPLY])).answer
    assert not (await firm.client.ask("What law governs the Brightwater MSA?", documents=[SUPPLY])).answered


async def test_a_name_outside_the_scope_behaves_as_one_that_does_not_exist(system):
    await system.add(SUPPLY, PORTFOLIO[SUPPLY], connection="open")
    reader = await system.user("rita", "open:internal")
    questions = [f"What law governs {name}?" for name in ("the Brightwater MSA", "the Brightwate MSA", "Brightwater")]

    async def replies():
        results = [await reader.ask(question) for question in [*questions, "How many contracts do we have?"]]
        return [(each.answer, each.focus, list(each.warnings)) for each in results]

    before = await replies()
    await system.add(BRIGHTWATER, PORTFOLIO[BRIGHTWATER], connection="closed")
    assert await replies() == before


async def test_a_stored_pipeline_gains_the_stages_and_each_can_be_switched_off(firm):
    added = "focus", "kind", "lookup", "read"
    question = "What law governs the Brightwater MSA?"
    await firm.chain("gateway.retrieve", "answer.compose")
    result = await firm.client.ask(question, pipeline="chain")
    assert [states(result)[name] for name in added] == ["finished"] * 4
    for name in added:
        await firm.chain("gateway.retrieve", "answer.compose", stages={name: False})
        result = await firm.client.ask("What is the hotel limit?", pipeline="chain")
        assert (states(result)[name], result.partial, cited(result)) == ("skipped", False, [HANDBOOK])


async def test_a_node_of_the_pipelines_own_keeps_an_id_that_an_added_stage_has(firm):
    nodes = [{"id": "focus", "type": "gateway.retrieve"}, {"id": "read", "type": "answer.compose"}]
    await firm.client.apply(json.dumps({"name": "own-ids", "nodes": nodes}))
    result = await firm.client.ask("What law governs the Brightwater MSA?", pipeline="own-ids")
    assert (stage(result, "read").node_type, cited(result)) == ("answer.compose", [BRIGHTWATER])


async def test_profiles_do_not_go_round_a_tool_that_keeps_passages_out(firm):
    keeps_out = "rerank.expression", {"code": "!text.contains('England')"}
    await firm.chain("gateway.retrieve", keeps_out, "answer.compose")
    result = await firm.client.ask("What law governs the Brightwater MSA?", pipeline="chain")
    assert (states(result)["lookup"], "England" in result.answer) == ("skipped", False)
