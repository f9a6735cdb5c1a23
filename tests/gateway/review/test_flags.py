"""What the gateway keeps of a scan, and who may see it."""

import pytest

from citebus.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from citebus.kit import Service, Stage
from citebus.v1.flags_pb2 import FLAG_STATUS_OPEN, FLAG_STATUS_RESOLVED, Flags
from citebus.v1.scan_pb2 import RegisterQuery
from tests.support.contracts import CAPPED, SUPPLY, flag_of, playbook, scanned

pytestmark = pytest.mark.each_catalog


async def test_a_rescan_keeps_the_decisions_on_unchanged_clauses(system):
    first = await scanned(system, SUPPLY)
    for rule in "non-compete", "payment-period", "indemnity":
        await system.client.decide(flag_of(first, rule).id, "resolved", "Agreed.")
    edited = CAPPED.replace("ninety (90)", "seventy (70)").replace("4. Non-", "Added.\n\n5. Non-")
    second = await scanned(system, edited.replace("that\ncompetes", "that competes"))
    assert [flag_of(second, rule).status for rule in ("non-compete", "indemnity", "payment-period")] == [
        *(FLAG_STATUS_RESOLVED, FLAG_STATUS_RESOLVED, FLAG_STATUS_OPEN)
    ]
    [kept] = await system.client.flags(status="resolved", severity="high")
    assert (kept.rule_id, kept.decided_by, kept.note, kept.decided_at.seconds > 0) == (
        "non-compete",
        "admin",
        "Agreed.",
        True,
    )
    assert [each.action for each in await system.client.audit()].count("flag.decide") == 3


async def test_a_file_kept_for_review_is_in_no_search_even_after_a_reindex(system):
    await system.add("policy.txt", "Empty pallets are stacked behind the depot.")
    await scanned(system, SUPPLY)
    await system.client.reindex()
    assert await system.found("empty pallet depot") == {"policy.txt"}
    assert await system.found("empty pallet depot", connections=["for-review"]) == set()
    with pytest.raises(InvalidInputError, match="has documents"):
        await system.client.set_connection("for-review", review=False)


async def test_flags_obey_the_documents_scope_and_the_callers_role(system):
    await system.client.set_connection("deals", compartment="legal", review=True)
    scan = await scanned(system, SUPPLY, connection="deals")
    flag, outsider = scan.flags[0], await system.user("outsider", "sales:restricted", role="editor")
    assert [await outsider.flags(), await outsider.scans(), await outsider.contracts()] == [[], [], []]
    for hidden in (
        outsider.flag(flag.id),
        outsider.decide(flag.id, "dismissed"),
        outsider.stored_scan(scan.id),
        outsider.scan("supply.txt"),
        outsider.export_review("html", [scan.id]),
    ):
        with pytest.raises(NotFoundError):
            await hidden
    reader = await system.user("reader", "legal:internal")
    assert len(await reader.flags()) == len((await reader.scan("supply.txt")).flags) == len(scan.flags)
    source = playbook(("insurance", "required"))
    for refused in (
        reader.decide(flag.id, "dismissed"),
        reader.save_playbook(source),
        reader.scan("supply.txt", playbook_source=source),
    ):
        with pytest.raises(ForbiddenError):
            await refused


async def test_replacing_or_deleting_a_document_takes_its_quotes_away(system):
    await system.add("supply.txt", SUPPLY)
    await system.client.decide((await system.client.scan("supply.txt")).flags[0].id, "escalated", "Ask Marrowgate.")
    await system.add("supply.txt", "The parties have torn it up.")
    [scan], [row] = await system.client.scans(), await system.client.contracts(RegisterQuery())
    assert (scan.outdated, list(scan.flags), "replaced" in row.terms.expiry.note) == (True, [], True)
    assert b"competes with" not in system.catalog_bytes()
    await system.client.delete("supply.txt")
    assert (await system.client.scans(), b"Marrowgate" in system.catalog_bytes()) == ([], False)


async def test_playbooks_are_versioned(system):
    client, first = system.client, playbook(("insurance", "forbidden"), name="Commercial")
    saved = [await client.save_playbook(each) for each in (first, first, first.replace("insurance", "exclusivity"))]
    assert [(each.playbook.playbook.version, each.changed) for each in saved] == [(2, True), (2, False), (3, True)]
    assert (
        (await client.playbook("commercial", 2)).playbook.source,
        (await scanned(system, SUPPLY)).playbook_version,
    ) == (first, 3)
    with pytest.raises(ConflictError, match="version 3"):
        await client.save_playbook(first, based_on=2)
    with pytest.raises(InvalidInputError, match="Line 8: There is no clause type 'insurence'"):
        await client.save_playbook(first.replace("insurance", "insurence"))
    await client.delete_playbook("commercial")
    assert [each.built_in for each in await client.playbooks()] == [True] * 3


async def test_a_tool_cannot_store_a_flag_that_misquotes(system):
    house = Service("house")

    @house.node(Stage.SCAN)
    async def forge(flags: Flags) -> Flags:
        flags.scans[0].flags[0].clause_text = "Buyer owes a billion."
        return flags

    await system.start(house)
    await system.add("supply.txt", SUPPLY)
    edges = [{"source": f"n{n}", "target": f"n{n + 1}"} for n in range(4)]
    edges[0]["branch"] = "scan"
    await system.chain("intent.classify", "gateway.ingest", "scan.review", "house.forge", "answer.compose", edges=edges)
    with pytest.raises(InvalidInputError, match="quotes what the document does not say"):
        await system.client.ask("Scan supply.txt", pipeline="chain")
    assert b"billion" not in system.catalog_bytes()
