"""Amendments, drafts and editions, in answers, lists and the register."""

import pytest

from citebus.contracts.linking import described
from citebus.errors import CitebusError
from citebus.v1.scan_pb2 import RegisterQuery
from tests.support.commands import against
from tests.support.haulage import CONTRACT, amendment

HANDBOOK = "# Travel Policy\n\nEffective from 1 March {year}.\n\nThe allowance for dinner is £{amount} a day."


@pytest.fixture
async def haulage(system):
    await system.add("haulage.md", CONTRACT)
    return system


async def linked(client):
    return {(each.document.name, each.other.name) for each in await client.links()}


async def test_the_latest_amendment_comes_first_whatever_the_order_of_the_uploads(system):
    later = amendment("The sum in Section 2.1 is increased to £90,000.", "Second Amendment", "9 January 2026")
    await system.add("a.md", later)
    await system.add("b.md", amendment("Section 2.1 shall now read:\n\nThe Carrier's liability is limited to £60,000."))
    await system.add("haulage.md", CONTRACT)
    for question in "What is the liability cap in the Kelvane agreement?", "What is the cap on liability?":
        answer = await system.client.ask(question)
        assert [each.document for each in answer.citations] == ["a.md", "b.md", "haulage.md"]
        assert answer.answer.index("90,000") < answer.answer.index("60,000") < answer.answer.index("40,000")
    answer = await system.client.ask("Has the Kelvane agreement ever been amended?")
    assert [each.document for each in answer.citations] == ["b.md", "a.md"]


async def test_a_free_fact_from_an_amended_clause_comes_after_its_amendment(haulage):
    await haulage.add("change.md", amendment('In clause 3.1, "Harwich" is replaced by "Dover".'))
    answer = await haulage.client.ask("Where must Kelvane deliver each load?")
    assert answer.citations[0].document == "change.md"
    chosen = await haulage.client.ask("Where must each load be delivered?", documents=["haulage.md"])
    assert "Amendments to the chosen documents were not searched: 1." in chosen.warnings[0]


async def test_an_amendment_of_another_contract_between_the_same_parties_changes_nothing(haulage):
    await haulage.add("other.md", amendment("The sum in Section 2.1 is increased to £90,000.", of="7 July 2019"))
    assert await linked(haulage.client) == {("other.md", "")}


async def test_a_list_counts_a_contract_once_as_it_was_amended_and_leaves_out_its_draft(haulage):
    await haulage.add("v2.md", CONTRACT.replace("\n\n", "\n\nDRAFT\n\n", 1).replace("England and Wales", "Texas"))
    change = 'Clause 4.1 is deleted and replaced with: "This Agreement is governed by the laws of Scotland."'
    await haulage.add("change.md", amendment(change))
    found = {}
    for law in "Texas", "England and Wales", "Scotland":
        answer = await haulage.client.ask(f"Which contracts are governed by the law of {law}?")
        found[law] = answer.tally.checked, [each.document for each in answer.citations]
    assert found == {"Texas": (1, []), "England and Wales": (1, []), "Scotland": (1, ["change.md"])}


async def test_a_draft_answers_only_when_it_is_asked_for_or_alone_and_is_labelled(system):
    await system.add("Haulage draft.md", CONTRACT.replace("40,000", "5,000"))
    question = "What is the liability cap in the Kelvane agreement?"
    assert (await system.client.ask(question)).answer.endswith("Haulage draft.md is an unsigned draft.")
    await system.add("haulage.md", CONTRACT)
    assert [each.document for each in (await system.client.ask(question)).citations] == ["haulage.md"]
    of_draft = await system.client.ask("What is the liability cap in the draft Kelvane agreement?")
    assert "is an unsigned draft of haulage.md" in of_draft.answer


async def test_the_edition_in_force_answers_and_not_one_that_is_to_come_or_of_another_office(system):
    for name, year, amount in [("2023", 2023, 20), ("2025", 2025, 30), ("2090", 2090, 99)]:
        await system.add(f"Travel Policy {name}.md", HANDBOOK.format(year=year, amount=amount))
    answer = await system.client.ask("What is the allowance for dinner?")
    assert [each.document for each in answer.citations] == ["Travel Policy 2025.md"]
    await system.add("Travel Policy 2024.md", HANDBOOK.format(year=2024, amount=45), connection="paris")
    assert await linked(system.client) == {
        ("Travel Policy 2023.md", "Travel Policy 2025.md"),
        ("Travel Policy 2025.md", "Travel Policy 2090.md"),
    }


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ('In clause 1.2, "thirty (30) days" is replaced by "six (6) months".', ("1 year", "6 months", "2026-11-01")),
        ('In clause 1.2, "one (1) year" is changed to "two (2) years".', ("2 years", "30 days", "2027-04-01")),
        ("Clause 1.2 is amended as the parties' board minutes set out.", ("", "", "")),
        ("Clause 1.1 is amended by adding a further eighteen months.", ("1 year", "30 days", "")),
        ("The sum in Section 2.1 is increased to £90,000.", ("1 year", "30 days", "2027-04-01")),
    ],
)
async def test_the_register_has_the_amended_term_or_none(haulage, change, expected):
    await haulage.add("change.md", amendment(change))
    await haulage.client.scan_many(["haulage.md", "change.md"])
    amending, row = await haulage.client.contracts(RegisterQuery(today="2026-01-01"))
    assert (row.terms.renewal_term.value, row.terms.notice_period.value, row.notice_deadline.value) == expected, row
    assert (amending.link.other.name, amending.notice_deadline.value) == ("haulage.md", "none")


@pytest.mark.each_catalog
async def test_a_link_shows_nothing_outside_the_callers_scope_and_goes_with_its_document(haulage):
    await haulage.client.set_connection("board", sensitivity="restricted")
    await haulage.add("secret.md", amendment("The sum in Section 2.1 is increased to £90,000."), connection="board")
    await haulage.add("note.md", "A note.", connection="board")
    await haulage.client.set_link("note.md", "amends", "haulage.md")
    await haulage.client.scan("haulage.md")
    reader = await haulage.user("al", "*:internal")
    answer = await reader.ask("What is the liability cap in the Kelvane agreement?")
    assert ("amend" in str(answer), "secret" in str(await reader.contracts()), await reader.links()) == (
        False,
        False,
        [],
    )
    with pytest.raises(CitebusError, match="editor"):
        await reader.set_link("haulage.md", "draft-of")
    await haulage.client.delete("haulage.md")
    assert await linked(haulage.client) == {("secret.md", ""), ("note.md", "")}


async def test_an_editors_correction_outlasts_a_new_version_until_it_is_taken_back(haulage):
    citebus = against(haulage)
    await haulage.add("change.md", amendment("The sum in Section 2.1 is increased to £90,000."))
    assert "amends haulage.md" in (await citebus("documents", "links", "haulage.md")).out
    assert "Set by admin" in (await citebus("documents", "link", "change.md", "draft-of")).out
    await haulage.add("change.md", amendment("The sum in Section 2.1 is increased to £95,000."))
    answer = await haulage.client.ask("What is the liability cap in the Kelvane agreement?")
    assert "This was amended" not in answer.answer
    assert "itself" in (await citebus("documents", "link", "change.md", "amends", "change.md")).err
    await citebus("documents", "link", "change.md", "automatic")
    assert await linked(haulage.client) == {("change.md", "haulage.md")}


async def test_an_order_form_is_linked_to_its_contract_and_keeps_its_own_deadline(haulage):
    order = """# Order Form No. 3

Customer: Orlith Mills Limited

Carrier: Kelvane Freight Ltd

End date: 30 June 2027

This Order Form is governed by the Haulage Agreement dated 1 May 2024. It shall automatically renew for one (1) year \
terms unless either party gives sixty (60) days' notice before the end of the term."""
    await haulage.add("order.md", order)
    [link] = await haulage.client.links()
    assert described(link) == "order.md is an order under haulage.md."
    assert link.words.quote.startswith("This Order Form is governed by")
    await haulage.client.scan("order.md")
    [row] = await haulage.client.contracts(RegisterQuery(today="2026-12-29"))
    assert (row.link.other.name, row.notice_deadline.value) == ("haulage.md", "2027-05-01")
    assert not (await haulage.client.ask("Which contracts have no liability cap?")).tally.matching
