import tarfile
from pathlib import Path

import pytest

from citebus.profiles import completing
from citebus.profiles.naming import named_profile
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE, PROFILE_STATE_NAMED
from tests.support.portfolio import BRIGHTWATER, HANDBOOK, HISTORY, NDA, PORTFOLIO, SUPPLY, cited
from tests.support.system import eventually, running_system, states

QUESTION = "What law governs the Brightwater MSA?"


async def profile_states(system):
    return {each.profile.state for each in await system.client.documents()}


async def all_complete(system):
    async def is_done():
        return await profile_states(system) == {PROFILE_STATE_COMPLETE}

    await eventually(is_done)


@pytest.mark.parametrize(
    ("text", "kind", "is_contract"),
    [
        (PORTFOLIO[NDA], "agreement", True),
        ("Lease of Unit 4\n\nThis Lease is dated 03/04/2022 and is made between A Ltd and B Ltd.", "lease", True),
        ("AMENDMENT NO. 2\n\nThis Amendment is made between A Ltd and B Ltd, who hereby agree.", "amendment", True),
        (PORTFOLIO[HISTORY], "document", False),
        ("Contract law\n\nA contract needs an offer and an acceptance.", "document", False),
    ],
)
def test_a_documents_kind_comes_from_its_text(text, kind, is_contract):
    profile = named_profile("scan_0001.txt", "scan 0001", text)
    assert (profile.kind, profile.is_contract) == (kind, is_contract)


def test_a_date_that_reads_both_ways_is_left_out():
    dates = [named_profile("a.txt", "a", f"Minutes of {day}").date for day in ("03/04/2022", "23/04/2022")]
    assert dates == ["", "2022-04-23"]


@pytest.mark.each_catalog
async def test_ingest_returns_with_the_profile_stored_and_a_delete_erases_it(system):
    for name in BRIGHTWATER, HANDBOOK:
        await system.add(name, PORTFOLIO[name])
    profile = (await system.client.read(BRIGHTWATER)).document.profile
    assert (profile.state, profile.title, profile.date) == (
        PROFILE_STATE_COMPLETE,
        "Master Services Agreement",
        "2025-05-01",
    )
    assert profile.parties == ["Brightwater Analytics Ltd", "Tessaly Foods Ltd"]
    for question in "Which law governs Brightwatr's MSA?", "Which contracts mention personal data?":
        assert cited(await system.client.ask(question)) == [BRIGHTWATER]
    options = {"conversation_id": (await system.client.new_conversation()).id}
    declined = await system.client.ask("What law governs the Brigade agreement?", **options)
    assert (cited(declined), BRIGHTWATER in declined.answer) == ([], True)

    await system.client.delete(BRIGHTWATER)
    assert (await system.client.run(declined.run.id)).withheld
    assert not any(word in system.catalog_bytes() for word in (b"Brightwater Analytics", b"England"))


async def test_an_answer_that_only_names_a_document_is_withheld_when_its_grant_goes(system):
    await system.add(SUPPLY, PORTFOLIO[SUPPLY], connection="legal")
    reader = await system.user("rita", "legal:internal")
    declined = await reader.ask("Does the Norvane agreement require insurance?")
    assert (cited(declined), SUPPLY in declined.answer) == ([], True)
    await system.client.set_principal("rita", role="reader", grants=["other:internal"])
    stored = await reader.run(declined.run.id)
    assert (stored.withheld, SUPPLY.encode() in stored.SerializeToString()) == (True, False)


async def test_a_replaced_document_has_the_profile_of_its_new_text(system):
    await system.add("a.md", PORTFOLIO[BRIGHTWATER])
    await system.add("a.md", PORTFOLIO[SUPPLY])
    assert not (await system.client.ask(QUESTION)).answered
    assert "New York" in (await system.client.ask("What law governs the Norvane agreement?")).answer


async def test_ingest_goes_on_while_scan_is_down_and_the_clauses_follow(system, monkeypatch):
    monkeypatch.setattr(completing, "PAUSE_SECONDS", 0.05)
    await system.stop("scan")
    await system.add(BRIGHTWATER, PORTFOLIO[BRIGHTWATER])
    assert await profile_states(system) == {PROFILE_STATE_NAMED}
    waiting = await system.client.ask("Which contracts limit liability?")
    assert (waiting.partial, waiting.tally.undecided, "have not been found yet" in waiting.warnings[0]) == (
        True,
        1,
        True,
    )
    await system.start("scan")
    await all_complete(system)
    result = await system.client.ask("Which contracts limit liability?")
    assert (result.partial, cited(result)) == (False, [BRIGHTWATER])


def released_data_folder(folder):
    """Commit 52fa223 wrote it: two contracts and a handbook, a scan, a conversation, and the pipeline `own`."""
    with tarfile.open(Path(__file__).with_name("format-0004.tar.xz")) as archive:
        archive.extractall(folder, filter="data")


async def test_a_released_data_folder_opens_whole_and_gains_its_profiles(tmp_path):
    released_data_folder(tmp_path)
    async with running_system(tmp_path) as system:
        client = system.client
        assert {each.name for each in await client.documents()} == {BRIGHTWATER, SUPPLY, HANDBOOK}
        assert [scan.document for scan in await client.scans()] == [SUPPLY]
        [conversation] = await client.conversations()
        assert [turn.question for turn in (await client.conversation(conversation.id)).turns] == [QUESTION]
        await all_complete(system)

        follow_up = await client.ask("And renewal?", conversation_id=conversation.id)
        assert (cited(follow_up), follow_up.partial) == ([BRIGHTWATER], False)
        assert cited(await client.ask("What is the hotel limit?")) == [HANDBOOK]
        for revision in None, 2:
            if revision:
                await client.rollback(revision)
            result = await client.ask(QUESTION, pipeline="balanced" if revision else "own")
            assert (states(result)["lookup"], "England" in result.answer) == ("finished", True)


async def test_until_documents_have_profiles_an_answer_says_so_and_calls_none_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(completing, "BATCH", 0)
    released_data_folder(tmp_path)
    async with running_system(tmp_path) as system:
        result = await system.client.ask(QUESTION)
        assert result.answer == "I can't tell yet which document “the Brightwater MSA” is."
        assert (result.partial, "no profile yet" in result.warnings[0]) == (True, True)
