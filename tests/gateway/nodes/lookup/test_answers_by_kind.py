import pytest

from citebus.gateway.nodes.lookup import lists
from tests.support.portfolio import (
    BANK,
    BRIGHTWATER,
    CAP,
    HANDBOOK,
    LAW,
    NDA,
    PORTFOLIO,
    RACING,
    SUPPLY,
    cited,
    contract,
)


def marked(citation):
    return citation.quote[citation.answer.start - citation.start : citation.answer.end - citation.start]


async def test_a_clause_is_quoted_at_its_offsets(firm):
    [citation] = (await firm.client.ask("How much can we recover at most under the Brightwater MSA?")).citations
    assert citation.quote == PORTFOLIO[BRIGHTWATER].replace("# ", "")[citation.start : citation.end]
    assert citation.quote.endswith("£250,000.")


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("Is liability capped in the Texas Racing agreement?", RACING),
        ("Can the Texas Racing agreement be terminated for convenience?", RACING),
        ("Does the Brightwater MSA have a force majeure clause?", BRIGHTWATER),
        ("What is the deposit under the Brightwater MSA?", BRIGHTWATER),
    ],
)
async def test_what_a_contract_lacks_is_declined_and_the_contract_is_named(firm, question, document):
    result = await firm.client.ask(question)
    assert (result.answered, document in result.answer, set(cited(result)) <= {document}) == (False, True, True)


async def test_the_main_text_comes_before_an_exhibit(system):
    filler = [f"Reports. The Supplier shall send report number {n} to the Customer every month." for n in range(8)]
    main = contract("Hosting Agreement", "Zedmoor Ltd", *filler, "Law. The law of Ontario governs this Agreement.")
    await system.add("a.md", f"{main}\n\n# Exhibit B\n\n1. {LAW.format('the State of New York')}")
    result = await system.client.ask("What law governs the Zedmoor agreement?")
    assert ("Ontario" in result.answer, "New York" in result.answer) == (True, False)


async def test_a_fact_has_its_answering_words_marked(firm):
    [citation] = (await firm.client.ask("What is the hotel limit?")).citations
    assert (citation.document, marked(citation)) == (HANDBOOK, "£150 a night")


async def test_two_documents_that_answer_differently_are_both_given(system):
    for office, limit in ("Leeds", 120), ("London", 150):
        await system.add(f"handbook-{office}.md", f"# {office} Handbook\n\nThe hotel limit is £{limit} a night.")
    assert {marked(each) for each in (await system.client.ask("What is the hotel limit?")).citations} == {
        "£120 a night",
        "£150 a night",
    }


async def test_a_question_for_yes_or_no_gets_the_sentence_that_settles_it(firm):
    result = await firm.client.ask("Does the Norvane supply agreement cover force majeure?")
    assert (result.answered, "caused by force majeure" in result.answer) == (True, True)


async def test_a_defined_term_brings_its_definition(firm):
    result = await firm.client.ask("How long is there to remedy a material breach under the Brightwater MSA?")
    assert result.citations[-1].quote == '"Cure Period" means twenty (20) Business Days.'
    result = await firm.client.ask("What does territory mean in the Brightwater MSA?")
    assert result.answer == '"Territory" means Norway and Sweden. [1]'


async def test_a_comparison_gives_each_side(firm):
    result = await firm.client.ask("Compare the payment terms of the Norvane supply agreement and the Brightwater MSA")
    first, second = result.answer.splitlines()
    assert (first.startswith(SUPPLY), "(45)" in first, second.startswith(BRIGHTWATER), "(30)" in second) == (True,) * 4


async def test_both_parts_of_a_question_on_two_clauses_are_answered(firm):
    result = await firm.client.ask("What law governs the Brightwater MSA, and when does it expire?")
    assert ("England" in result.answer, "three (3) years" in result.answer) == (True, True)


async def test_a_summary_is_the_cited_key_terms(firm):
    result = await firm.client.ask("Summarise the Norvane supply agreement")
    lines = dict(line.removeprefix("- ").split(": ", 1) for line in result.answer.splitlines()[1:])
    assert ("Norvane Packaging" in lines["Parties"], "£750,000" in lines["Limiting liability"]) == (True, True)
    assert (lines["Renewal"], cited(result)) == ("no clause was found.", [SUPPLY])


@pytest.mark.parametrize(
    ("question", "documents", "checked", "undecided"),
    [
        ("Which contracts limit liability?", {BRIGHTWATER, SUPPLY}, 5, 0),
        ("Which agreements have no cap on liability?", {NDA, BANK, RACING}, 5, 0),
        ("Which contracts cap liability at more than £500,000?", {SUPPLY}, 5, 0),
        ("Which contracts cap liability at over $500,000?", set(), 5, 2),
        ("Which contracts cannot be assigned without consent?", {BRIGHTWATER, BANK}, 5, 0),
        ("Which contracts can be assigned freely?", {SUPPLY, NDA, RACING}, 5, 0),
        ("how many contracts are governed by english law?", {BRIGHTWATER}, 5, 0),
        ("Which contracts are not governed by US law?", {BRIGHTWATER}, 5, 0),
        ("Which contracts with Norvane limit liability?", {SUPPLY}, 2, 0),
        ("Which contracts mention force majeure?", {SUPPLY}, 5, 4),
        ("How many contracts do we have?", {BRIGHTWATER, SUPPLY, NDA, BANK, RACING}, 5, 0),
    ],
)
async def test_a_list_is_complete_and_says_how_many_were_checked(firm, question, documents, checked, undecided):
    result = await firm.client.ask(question, top_k=1)
    assert (set(cited(result)), result.tally.checked, result.tally.undecided) == (documents, checked, undecided)
    assert f"{checked} contracts" in result.answer


@pytest.mark.parametrize(
    "question",
    [
        "Which contracts expire next year?",
        "Which contracts are governed by Ruritanian law?",
        "Which contracts limit liability and renew automatically?",
        "Which contract has the highest liability cap?",
    ],
)
async def test_a_list_on_a_condition_that_cannot_be_checked_is_declined(firm, question):
    result = await firm.client.ask(question)
    assert (result.answered, result.answer.startswith("I can't tell")) == (False, True)


async def test_a_long_list_is_cut_with_its_count_and_the_rest_can_be_had(firm, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 3)
    first = await firm.client.ask("List all our contracts.")
    rest = await firm.client.ask("List all our contracts.", list_offset=first.tally.next_offset)
    assert first.answer.endswith("These are 1 to 3 of 5. For more, ask again with the list offset 3.")
    assert (len({*cited(first), *cited(rest)}), rest.tally.next_offset) == (5, 0)


async def test_an_llm_reads_the_same_evidence_but_is_not_asked_about_a_missing_document(system, chat):
    await system.add("a.md", contract("Supply Agreement", "Zedmoor Ltd", CAP.format("£5,000")))
    await system.use_llm(chat, "answer")
    chat.script = ["The Supplier's liability shall not exceed £5,000 [1]."]
    assert not (await system.client.ask("What is the liability cap in the Globex agreement?")).answered
    assert not chat.requests
    result = await system.client.ask("What is the liability cap in the Zedmoor agreement?", test=True)
    assert (result.answered, "£5,000" in result.final_prompt.user.partition("[2]")[0]) == (True, True)
    await system.client.ask("Who owns the moon under the Zedmoor agreement?")
    assert len(chat.requests) == 2


@pytest.mark.parametrize(
    ("service", "setting"), [("answer", "reading"), ("intent", "intent"), ("answer", "entailment")]
)
async def test_a_run_that_lacks_a_model_is_partial_and_names_the_setting(system, chat, tmp_path, service, setting):
    await system.add(HANDBOOK, PORTFOLIO[HANDBOOK])
    (empty := tmp_path / "no-model").mkdir()
    chat.script = ["The hotel limit is £150 a night [1]."]
    llm = {"base_url": chat.url if setting == "entailment" else ""}
    await system.start(service, models={setting: str(empty)}, llm=llm)
    result = await system.client.ask("What is the hotel limit?")
    assert (result.partial, cited(result)) == (True, [HANDBOOK])
    assert f"CITEBUS_MODELS__{setting.upper()}" in result.warnings[0]


async def test_a_clause_of_no_named_contract_is_given_for_each_of_the_best_matches(firm):
    *lines, last = (await firm.client.ask("What's the governing law?")).answer.splitlines()
    assert {line.partition(": ")[0] for line in lines} == {BRIGHTWATER, SUPPLY, NDA, BANK, RACING}
    assert last == "The question names no contract, so these are only the best matches."
