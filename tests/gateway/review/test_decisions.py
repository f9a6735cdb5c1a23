"""No decision on a flag is lost, hidden or overwritten unseen."""

import pytest

from citebus.errors import ConflictError
from citebus.v1.flags_pb2 import FLAG_STATUS_ESCALATED, FLAG_STATUS_OPEN
from citebus.v1.scan_pb2 import ListFlagsRequest
from citebus.v1.scan_pb2_grpc import ScanServiceStub
from tests.support.contracts import SUPPLY, playbook, scanned

pytestmark = pytest.mark.each_catalog


async def test_every_decision_is_kept_with_its_note_and_a_stale_one_is_refused(system):
    flag = (await scanned(system, SUPPLY)).flags[0]
    await system.client.decide(flag.id, "escalated", "Ask the partner.", based_on=0)
    with pytest.raises(ConflictError, match="escalated"):
        await system.client.decide(flag.id, "dismissed", "Fine by me.", based_on=0)
    assert [each.id for each in await system.client.flags(status="escalated")] == [flag.id]
    await system.client.decide(flag.id, "resolved", "The partner agreed.", based_on=1)
    notes = [each.note for each in (await system.client.flag(flag.id)).decisions]
    assert notes == ["Ask the partner.", "The partner agreed."]


async def test_a_rescan_that_cannot_check_a_rule_keeps_its_escalated_flag(system):
    examples = ["Buyer shall return empty pallets to the depot.", "All empty pallets are returned to Supplier's depot."]
    types = [{"name": "pallets", "description": "Returning pallets.", "examples": examples}]
    await system.client.save_playbook(playbook(("pallets", "forbidden"), clause_types=types))
    [flag] = (await scanned(system, f"{SUPPLY}\n\n{examples[0]}", playbook="own")).flags[:1]
    await system.client.decide(flag.id, "escalated", "Costly.")
    await system.stop("dense")
    await system.client.scan("supply.txt", playbook="own")
    [kept] = await system.client.flags(status="escalated")
    assert (kept.id, kept.status, kept.note) == (flag.id, FLAG_STATUS_ESCALATED, "Costly.")


async def test_paging_through_open_flags_while_resolving_them_skips_none(system):
    flags = (await scanned(system, SUPPLY)).flags
    rpc, seen, token = ScanServiceStub(system.client._channel).ListFlags, [], ""
    while True:
        page = await system.client._call(rpc, ListFlagsRequest, status=FLAG_STATUS_OPEN, page_size=3, page_token=token)
        for flag in page.flags:
            seen.append((await system.client.decide(flag.id, "resolved")).id)
        if not (token := page.next_page_token):
            break
    assert sorted(seen) == sorted(each.id for each in flags)


async def test_a_moved_document_keeps_its_decisions_and_changes_its_readers(system):
    await system.client.set_connection("deals", compartment="legal")
    flag = (await scanned(system, SUPPLY)).flags[0]
    await system.client.decide(flag.id, "dismissed", "Agreed by phone.")
    lawyer = await system.user("al", "legal:internal")
    assert await lawyer.flags() == []
    await system.client.move("supply.txt", "deals")
    assert (await lawyer.flag(flag.id)).note == "Agreed by phone."
    assert {hit.document for hit in (await lawyer.search("payment of invoices")).hits} == {"supply.txt"}
