"""What the default settings keep closed, and what one principal cannot take from the others."""

import asyncio

import pytest

from citebus.errors import BusyError, CitebusError, ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from citebus.kit import Service, Stage
from citebus.v1 import access_pb2 as pb
from citebus.v1.access_pb2_grpc import AccessServiceStub
from citebus.v1.artifacts_pb2 import Answer
from citebus.v1.options_pb2 import ROLE_EDITOR
from tests.support.contracts import SUPPLY, playbook, scanned
from tests.support.system import eventually

pytestmark = pytest.mark.each_catalog

RENT = "The rent is £900 a month."


async def names_seen_by(client):
    return {each.name for each in await client.documents()}


async def test_a_connection_made_by_a_slip_is_closed_until_it_is_labelled(system):
    made = await system.add("lease.txt", RENT, connection="leeses")
    await system.add("policy.txt", "Staff wear badges.")
    assert "'leeses' was made" in made.warnings[0]
    everyone, named = await system.user("al", "*:internal"), await system.user("bo", "leeses:internal")
    assert await names_seen_by(everyone) == {"policy.txt"}
    assert await names_seen_by(await system.user("cy", "*:confidential")) == {"policy.txt"}
    assert await names_seen_by(named) == {"lease.txt"}
    assert await names_seen_by(await system.user("di", "*:restricted")) == {"lease.txt", "policy.txt"}
    await system.client.set_connection("leeses", sensitivity="internal")
    assert await names_seen_by(everyone) == {"lease.txt", "policy.txt"}


async def test_a_scanned_draft_is_read_by_whoever_scanned_it_and_by_no_other_internal_key(system):
    await scanned(system, SUPPLY, name="admins.txt")
    al, bo = [await system.user(name, "*:internal", role="editor") for name in ("al", "bo")]
    scan = await scanned(system, SUPPLY, name="als.txt", client=al)
    assert await names_seen_by(al) == {"als.txt"}
    assert "Supplier" in (await al.read("als.txt", "for-review")).text
    assert (await names_seen_by(bo), await bo.flags()) == (set(), [])
    with pytest.raises(NotFoundError):
        await bo.flag(scan.flags[0].id)
    assert await names_seen_by(system.client) == {"admins.txt", "als.txt"}


async def test_a_new_principal_has_no_grant_and_no_twin(system):
    assert list((await system.client.set_principal("rita")).grants) == []
    with pytest.raises(ConflictError, match="'rita' already"):
        await system.client.set_principal("rita ", role="editor")
    assert [each.name for each in await system.client.principals()] == ["admin", "rita"]


async def test_a_grant_on_a_name_with_a_comma_opens_only_that_compartment(system):
    for connection, compartment in ("joint", "Smith, Jones"), ("smith", "Smith"):
        await system.client.set_connection(connection, compartment=compartment)
        await system.add(f"{connection}.txt", RENT, connection=connection)
    assert await names_seen_by(await system.user("al", '"Smith, Jones":internal')) == {"joint.txt"}
    with pytest.raises(InvalidInputError, match="Smith, Jones"):
        await system.user("bo", "Smith, Jones:internal")


async def test_a_stale_form_does_not_bring_back_a_grant(system):
    seen = await system.client.set_principal("rita", grants=["hr:internal"])
    await system.client.set_principal("rita", grants=[])
    changed = pb.Principal(name="rita", role=ROLE_EDITOR, grants=seen.grants)
    rpc = AccessServiceStub(system.client._channel).SetPrincipal
    with pytest.raises(ConflictError):
        await system.client._call(rpc, pb.SetPrincipalRequest, principal=changed, based_on=seen)
    assert list((await system.client.principals())[1].grants) == []


async def test_only_its_author_or_an_admin_replaces_a_playbook(system):
    al, bo = [await system.user(name, role="editor") for name in ("al", "bo")]
    rule = "insurance", "required"
    with pytest.raises(ForbiddenError, match="built in"):
        await al.save_playbook(playbook(rule, name="Commercial"))
    await al.save_playbook(playbook(rule))
    with pytest.raises(ForbiddenError, match="al's"):
        await bo.save_playbook(playbook(rule, rule))
    await al.save_playbook(playbook(rule, rule))
    assert (await system.client.save_playbook(playbook(rule, rule, rule))).playbook.playbook.version == 3


async def test_the_audit_log_follows_a_document_and_can_be_filtered(system, http):
    await system.client.set_connection("archive")
    await system.add("lease.txt", RENT)
    await system.add("lease.txt", "The rent is £950 a month.")
    reader = await system.user("al", "*:internal")
    await http.get(
        f"{system.url}/api/documents/original?name=lease.txt", headers={"authorization": f"Bearer {reader.secret}"}
    )
    await system.client.move("lease.txt", "archive")
    await system.client.delete("lease.txt")
    entries = await system.client.audit(action="document", subject="lease")
    assert [each.action.removeprefix("document.") for each in reversed(entries)] == [
        *("upload", "replace", "download", "move", "delete")
    ]
    assert [each.action for each in await system.client.audit(principal="al")] == ["document.download"]


async def test_one_readers_many_requests_leave_room_for_others(system):
    service, entered, go_on = Service("house"), [], asyncio.Event()

    @service.node(Stage.GENERATION)
    async def ponder() -> Answer:
        entered.append(True)
        await go_on.wait()
        return Answer(text="Done.")

    await system.start(service)
    await system.start("gateway", bus={"capacity": 8})
    await system.chain("house.ponder")
    await system.add("lease.txt", RENT)
    reader = await system.user("al")
    asking = [asyncio.create_task(reader.ask("Well?", pipeline="chain")) for _ in range(30)]
    await eventually(lambda: len(entered) + sum(each.done() for each in asking) == 30)
    assert await system.found("rent") == {"lease.txt"}
    go_on.set()
    outcomes = await asyncio.gather(*asking, return_exceptions=True)
    assert sum(isinstance(each, BusyError) for each in outcomes) == 24


async def test_a_principals_attachments_are_limited_until_some_are_deleted(system, tmp_path):
    await system.start("gateway", limits={"attachment_bytes": 40})
    reader = await system.user("al")
    first, second = [(await reader.new_conversation()).id for _ in range(2)]
    (file := tmp_path / "offer.txt").write_text(RENT)
    await reader.ingest(file, conversation_id=first)
    with pytest.raises(CitebusError, match="ATTACHMENT_BYTES"):
        await reader.ingest(file, conversation_id=second)
    await reader.delete_conversation(first)
    await reader.ingest(file, conversation_id=second)
    assert list((await reader.conversation(second)).attachments) == ["offer.txt"]


async def test_an_attachment_that_cannot_be_read_is_not_listed(system):
    conversation = (await system.client.new_conversation()).id
    with pytest.raises(CitebusError, match="not a PDF"):
        await system.add("bad.pdf", "no PDF", conversation_id=conversation)
    await system.add("good.txt", RENT, conversation_id=conversation)
    assert list((await system.client.conversation(conversation)).attachments) == ["good.txt"]
    await system.client.delete_conversation(conversation)
    assert b"bad.pdf" not in system.catalog_bytes()
