import itertools
import json

import pytest

from citebus.errors import DeadlineError, InvalidInputError
from tests.support.chat_server import HANG
from tests.support.files import pdf
from tests.support.system import states

BOTH = "What is the hotel limit and how long are invoices kept?"
TRAVEL, RETENTION = "travel-and-expenses-policy.md", "data-retention-policy.html"
ANSWER = "The hotel limit is £180 a night in London [1]. Invoices are kept for seven years [2]."


def script(chat, actions):
    """The LLM takes these actions in turn, and writes ANSWER."""
    actions, chat.requests = iter(actions), []

    def reply(request):
        action = next(actions) if "response_format" in request else ANSWER
        return [json.dumps(action) if isinstance(action, dict) else action]

    chat.script = reply


def searches():
    return ({"action": "search", "query": f"topic {number}"} for number in itertools.count())


def cited(result):
    return {citation.document for citation in result.citations}


async def mode(system, **fields):
    await system.client.apply(json.dumps({"name": "mine", "policy": "deep", **fields}))


async def test_with_no_llm_deep_answers_both_parts_where_one_pass_with_the_same_top_k_misses_one(library):
    once, deep = [await library.client.ask(BOTH, top_k=1, mode=name) for name in ("answer", "deep")]
    assert (len(cited(once)), once.run.steps) == (1, 1)
    assert (cited(deep), "£180" in deep.answer, "seven years" in deep.answer) == ({TRAVEL, RETENTION}, True, True)
    assert (deep.run.steps, deep.run.budget_spent, deep.warnings) == (3, "", [])


async def test_a_part_that_the_documents_lack_is_named(library):
    result = await library.client.ask("What is the hotel limit, and who won the World Cup?", mode="deep")
    assert result.answer.endswith("[1] As for “who won the World Cup?”, the documents don't say.")


async def test_the_llm_picks_the_steps_and_the_answer_is_written_from_all_of_them(workshop):
    script(
        workshop.chat,
        [{"action": "search", "query": "how long invoices are kept"}, '```json\n{"action": "Finalize"}\n```'],
    )
    once = await workshop.client.ask(BOTH, top_k=1)
    events = [event async for event in workshop.client.stream(BOTH, top_k=1, mode="deep")]
    [evidence], result = [event.evidence for event in events if event.HasField("evidence")], events[-1].result
    assert (len(cited(once)), "[unsupported]" in once.answer) == (1, True)
    assert ({passage.document for passage in evidence.passages}, cited(result)) == ({TRAVEL, RETENTION},) * 2
    assert (result.run.steps, result.run.llm_calls, result.warnings) == (2, 3, [])


@pytest.mark.parametrize(
    ("budget", "spent", "steps"),
    [({"steps": 3}, "steps", 3), ({"llm_calls": 3}, "llm_calls", 3), ({"evidence_tokens": 100}, "evidence_tokens", 1)],
)
async def test_deep_stops_at_its_budget_when_the_llm_never_finalises_and_still_answers(workshop, budget, spent, steps):
    script(workshop.chat, searches())
    await mode(workshop, budget=budget)
    result = await workshop.client.ask(BOTH, mode="mine")
    assert (result.run.budget_spent, result.run.steps, result.answered) == (spent, steps, True)
    assert len(workshop.chat.requests) == result.run.llm_calls == steps
    assert result.run.evidence_tokens <= budget.get("evidence_tokens", 32000)
    assert f"budget of {spent.replace('_', ' ')} was spent" in result.warnings[0]


async def test_a_step_that_outlasts_the_seconds_is_stopped_and_a_one_pass_mode_fails(workshop):
    workshop.chat.script = lambda request: [HANG if "response_format" in request else ANSWER]
    await mode(workshop, budget={"seconds": 2})
    result = await workshop.client.ask(BOTH, mode="mine")
    assert (result.run.budget_spent, result.answered) == ("seconds", True)
    assert states(result)["orchestrator"] == "failed"
    await workshop.chat.disconnected.wait()
    workshop.chat.script = [HANG]
    await mode(workshop, policy="answer", budget={"seconds": 0.5})
    with pytest.raises(DeadlineError, match=r"after 0\.5 seconds"):
        await workshop.client.ask(BOTH, mode="mine")


async def test_an_action_that_is_not_permitted_is_refused_and_costs_a_step(workshop):
    repeated = {"action": "search", "query": "gifts"}
    wrong = [{"action": "list_documents"}, {"action": "search", "query": "x", "capability": "no"}, {"action": "search"}]
    script(workshop.chat, [*wrong, repeated, repeated])
    await mode(workshop)
    run = await workshop.client.run((await workshop.client.ask(BOTH, mode="mine")).run.id)
    assert [step.observation.startswith("Refused") for step in run.details.steps] == [
        False,
        True,
        True,
        True,
        False,
        True,
    ]
    assert "Refused: this mode has no such action" in workshop.chat.said(-2)[1]


async def test_a_reply_that_is_no_action_falls_back_to_the_rules(workshop):
    script(workshop.chat, itertools.repeat("Let me think."))
    result = await workshop.client.ask(BOTH, top_k=1, mode="deep")
    assert (cited(result), result.partial, len(result.warnings)) == ({TRAVEL, RETENTION}, True, 1)


async def test_direct_tools_read_into_the_same_ledger_under_the_same_scope(system, chat):
    await system.add(
        "terms.pdf", pdf("Bees fly.", "1. FEES\nThe hotel limit is £180 a night in London."), connection="a"
    )
    await system.add("rules.md", "# Records\n\nInvoices are kept for seven years.\n\n# Other\n\nBees.", connection="a")
    await system.add("secret.md", "# Records\n\nHush.", connection="b")
    await system.use_llm(chat, "planner", "answer")
    reads = [
        {"action": "read_section", "document": name, "section": "records"} for name in ("rules.md", "secret.md", "no")
    ]
    pages = [{"action": "read_page", "document": "terms.pdf", "page": page} for page in (2, 3)]
    script(chat, [{"action": "list_documents"}, *reads, *pages, {"action": "finalise"}])
    await mode(system, tools=["read_section", "read_page", "list_documents"], budget={"steps": 9})
    await system.chain(("gateway.retrieve", {"mode": "sparse"}), "answer.compose")
    result = await system.client.ask("Zebras?", mode="mine", pipeline="chain", connections=["a"])
    assert {(each.document, each.page) for each in result.citations} == {("terms.pdf", 2), ("rules.md", 0)}
    assert [step.observation for step in (await system.client.run(result.run.id)).details.steps[1:]] == [
        "The documents: 'rules.md', 'terms.pdf'.",
        *("", "There is no such document.", "There is no such document."),
        *("", "There is no such page."),
    ]


async def test_with_no_llm_a_capability_is_tried_only_when_the_evidence_is_weak(system):
    await system.add("lease.txt", "The rent is £900 a month.", connection="current")
    await system.add("old.txt", "The deposit is £50.", connection="archive")
    await system.client.apply("""
        name: two
        nodes:
          - {id: r, type: gateway.retrieve, settings: {connections: [current]}}
          - {id: archive, type: gateway.retrieve, capability: true, settings: {connections: [archive]}}
          - {id: a, type: answer.compose}
    """)
    assert not (await system.client.ask("How much is the deposit?", pipeline="two")).answered
    weak = await system.client.ask("How much is the deposit?", pipeline="two", mode="deep")
    strong = await system.client.ask("How much is the rent?", pipeline="two", mode="deep")
    assert (cited(weak), weak.run.steps, cited(strong), strong.run.steps) == ({"old.txt"}, 2, {"lease.txt"}, 1)


async def test_retrieve_gives_evidence_and_no_answer_and_a_search_can_be_deep(library):
    result = await library.client.ask(BOTH, mode="retrieve")
    assert (result.answer, result.hits) == ("", (await library.client.search(BOTH)).hits)
    assert {hit.document for hit in (await library.client.search(BOTH, top_k=1, mode="deep")).hits} == {
        TRAVEL,
        RETENTION,
    }


async def test_a_mode_has_its_own_pipelines_and_prompts(workshop):
    script(workshop.chat, [{"action": "finalise"}])
    await workshop.client.apply("""
        prompts: [{name: o, type: orchestrator, text: Be thorough.}, {name: a, type: answer, text: Be brief.}]
        modes: [{name: mine, policy: deep, pipelines: [follow-up], prompts: [o, a]}]
    """)
    assert (await workshop.client.ask(BOTH, mode="mine")).run.pipeline == "follow-up"
    assert [workshop.chat.said(n)[0].split("\n\n")[1:] for n in (0, 1)] == [["Be thorough."], ["Be brief."]]
    with pytest.raises(InvalidInputError, match="runs only these pipelines: follow-up"):
        await workshop.client.ask(BOTH, mode="mine", pipeline="balanced")
