"""A retrieval tool's settings, and what a request lays over them."""

import pytest

from citebus.errors import DeadlineError
from tests.support.chat_server import HANG
from tests.support.system import ANY_NOTICE, NOTICE, states


async def search(system, settings, query=NOTICE, **options):
    await system.chain(("gateway.retrieve", settings))
    return await system.client.search(query, pipeline="chain", **options)


@pytest.mark.parametrize(("mode", "other"), [("dense", "sparse"), ("sparse", "dense")])
async def test_a_mode_runs_one_leg(workshop, mode, other):
    response = await search(workshop, {"mode": mode, "use_rerank": False, "top_k": 2})
    assert [hit.scores.keys() for hit in response.hits] == [{mode, "fused"}] * 2
    assert (states(response)[other], states(response)["rerank"], response.partial) == ("skipped", "skipped", False)


@pytest.mark.parametrize(("score", "settings"), [("dense", {"mode": "dense", "use_rerank": False}), ("rerank", {})])
async def test_a_threshold_cuts_the_score_that_it_names_zero_included_and_a_request_beats_it(workshop, score, settings):
    every = (await search(workshop, settings | {"top_k": 100}, "laptops wiped")).hits
    cut = await search(workshop, settings | {"top_k": 100, score: {"threshold": 0}}, "laptops wiped")
    assert [hit.ref for hit in cut.hits] == [hit.ref for hit in every if hit.scores.get(score, -1) >= 0]
    assert len(cut.hits) < len(every)
    best = max(hit.scores.get(score, -99) for hit in every)
    asked = await workshop.client.search("laptops wiped", pipeline="chain", **{f"{score}_threshold": best})
    assert [hit.scores[score] for hit in asked.hits] == [best]


async def test_a_threshold_for_a_stage_that_is_off_is_warned_of(workshop):
    saved = await workshop.chain(("gateway.retrieve", {"use_rerank": False, "rerank": {"threshold": 1}}))
    response = await workshop.client.search(NOTICE, pipeline="chain", rerank_threshold=2)
    assert ("cuts nothing" in saved.warnings[0], "rerank_threshold is ignored" in response.warnings[0]) == (True, True)


async def test_most_hits_per_document_lets_other_documents_move_up(workshop):
    hits = (await search(workshop, {"per_document": {"most": 1}, "top_k": 4}, ANY_NOTICE)).hits
    assert (len({hit.document for hit in hits}), "ninety (90)" in hits[0].text) == (4, True)


@pytest.mark.parametrize("fusion", ["weighted_sum", "rrf", "concatenate"])
async def test_raising_top_k_only_appends_whatever_the_tools(workshop, fusion):
    settings = {"join": {"fusion": fusion}, "per_document": {"most": 6}, "rerank": {"pool": 4}}
    await workshop.chain(("gateway.retrieve", settings), "rerank.drop_duplicates", "rerank.neighbours")
    few, more, most = [(await workshop.client.search(ANY_NOTICE, pipeline="chain", top_k=k)).hits for k in (1, 7, 100)]
    assert (list(more[: len(few)]), list(most[: len(more)])) == (list(few), list(more))
    assert len(few) < len(more) < len(most)


async def test_a_stored_scope_narrows_and_with_nothing_left_finds_nothing(workshop):
    response = await search(workshop, {"documents": ["quillfeather-nda.txt", "gone.txt"]})
    assert {hit.document for hit in response.hits} == {"quillfeather-nda.txt"}
    for settings in {"documents": ["gone.txt"]}, {"connections": ["gone"]}:
        response = await search(workshop, settings)
        assert (response.hits, response.warnings) == (
            [],
            ["None of the documents that this pipeline searches is available."],
        )


async def test_a_stored_filter_and_the_requests_must_both_hold(system):
    for year in 2019, 2020, 2021:
        await system.add(f"{year}.txt", "The rent is due.", metadata={"year": year})
    await system.chain(("gateway.retrieve", {"filter": "year >= 2020"}))
    assert await system.found("rent", pipeline="chain") == {"2020.txt", "2021.txt"}
    assert await system.found("rent", pipeline="chain", filter="year == 2019 OR year == 2020") == {"2020.txt"}


async def test_the_evidence_budgets_cut_the_list_and_the_ledger_says_so(workshop):
    await workshop.chain("gateway.retrieve", evidence={"max_chunks": 2})
    response = await workshop.client.search(NOTICE, pipeline="chain")
    ledger = (await workshop.client.run(response.run.id)).details
    assert (len(response.hits), ledger.dropped[0].reason) == (2, "over_max_chunks")
    await workshop.chain("gateway.retrieve", evidence={"max_tokens": len(response.hits[0].text) // 4 + 1})
    assert (await workshop.client.search(NOTICE, pipeline="chain")).hits == response.hits[:1]


async def test_a_pipelines_limit_of_seconds_stops_its_run(workshop):
    workshop.chat.script = [HANG]
    await workshop.chain("planner.rewrite", "gateway.retrieve", limits={"seconds": 0.2})
    with pytest.raises(DeadlineError, match=r"stopped after 0\.2 seconds"):
        await workshop.client.search(NOTICE, pipeline="chain")


async def test_with_no_llm_calls_allowed_the_answer_is_quoted(workshop):
    workshop.chat.requests = []
    await workshop.chain("gateway.retrieve", "answer.compose", limits={"llm_calls": 0})
    result = await workshop.client.ask(NOTICE, pipeline="chain")
    assert (result.answered, result.partial, workshop.chat.requests) == (True, False, [])
