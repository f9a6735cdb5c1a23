import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import grpc
import pytest

from citebus import AsyncClient
from citebus.catalog.tables import new_ordered_id
from citebus.errors import (
    AuthenticationError,
    BusyError,
    CitebusError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)
from citebus.gateway.api import paging
from citebus.kit import Service, Stage
from citebus.v1 import access_pb2, documents_pb2, history_pb2, pipelines_pb2, query_pb2, system_pb2
from citebus.v1.artifacts_pb2 import Candidates
from citebus.v1.documents_pb2_grpc import DocumentServiceStub

pytestmark = pytest.mark.each_catalog

FOR_ANY_KEY = {
    "SignOut",
    *("Search", "Ask", "GetStatus", "WhoAmI", "ListConnections", "ListNodeTypes", "ListPipelines", "GetLayout"),
    *("DrawPipeline", "Reread"),
    *documents_pb2.DESCRIPTOR.services_by_name["DocumentService"].methods_by_name,
    *history_pb2.DESCRIPTOR.services_by_name["HistoryService"].methods_by_name,
}


@pytest.fixture
async def firm(system):
    for name, compartment, sensitivity in (
        ("press", "legal", "public"),
        ("deals", "legal", "restricted"),
        ("pay", "hr", "confidential"),
    ):
        await system.client.set_connection(name, compartment=compartment, sensitivity=sensitivity)
        await system.add(f"{name}.txt", f"The rent of {name} is due.", connection=name)
    return system


async def seen(client):
    found = {hit.connection for hit in (await client.search("rent")).hits}
    assert found == {each.connection for each in await client.documents()}
    return found


async def refusal(call):
    with pytest.raises(CitebusError) as caught:
        await call
    return type(caught.value), str(caught.value)


async def test_a_principal_sees_what_any_one_grant_allows_and_grants_do_not_combine(firm):
    for grants, expected in [
        ((), set()),
        (("legal:internal",), {"press"}),
        (("legal:public", "hr:restricted"), {"press", "pay"}),
        (("*:confidential",), {"press", "pay"}),
        (("legal, hr:Restricted",), {"press", "pay", "deals"}),
    ]:
        user = await firm.user("al", *grants)
        assert await seen(user) == {each.name for each in await user.connections()} == expected
        assert (await user.status()).documents == len(expected)
    assert await seen(await firm.user("boss", role="admin")) == set()


async def test_relabelling_a_connection_holds_at_once(firm):
    user = await firm.user("al", "legal:internal")
    await firm.client.set_connection("deals", sensitivity="internal")
    await firm.client.set_connection("press", compartment="hr")
    assert await seen(user) == {"deals"}


async def test_what_is_out_of_scope_answers_exactly_as_what_does_not_exist(firm, tmp_path):
    editor, other = await firm.user("ed", "legal:internal", role="editor"), await firm.user("bo", "*:restricted")
    (file := tmp_path / "pay.txt").write_text("The rent of pay is due.")
    conversation, run = (await other.new_conversation()).id, (await other.search("rent")).run.id
    async with grpc.aio.insecure_channel(firm.address) as channel:
        upload = [{"header": {"name": "x.txt", "connection": "pay"}}, {"data": b"More."}]
        pieces = [documents_pb2.UploadDocumentRequest(**each) for each in upload]
        call = DocumentServiceStub(channel).UploadDocument(pieces, metadata=[("authorization", f"Bearer {firm.key}")])
        job = (await call).receipt.job_id
    for call, hidden in [
        (editor.read, "pay.txt"),
        (editor.delete, "pay.txt"),
        (editor.documents, "pay"),
        (lambda name: editor.search("rent", documents=[name]), "pay.txt"),
        (lambda name: editor.ask("rent", connections=[name]), "pay"),
        (lambda name: editor.ingest(file, connection=name), "pay"),
        (lambda name: editor._wait(name, None), job),
        (editor.run, run),
        (firm.client.run, run),
        (editor.conversation, conversation),
        (firm.client.delete_conversation, conversation),
        (lambda name: editor.ask("rent", conversation_id=name), conversation),
        (lambda name: editor.ingest(file, conversation_id=name), conversation),
        (lambda name: editor.read("pay.txt", conversation_id=name), conversation),
    ]:
        (kind, said), absent = await refusal(call(hidden)), await refusal(call("nope.txt"))
        assert (kind, said.replace(hidden, "nope.txt")) == absent
        assert kind is NotFoundError


async def test_only_an_admin_may_call_the_rest(system):
    editor = await system.user("ed", "*:restricted", role="editor")
    modules = access_pb2, documents_pb2, history_pb2, pipelines_pb2, query_pb2, system_pb2
    methods = [m for module in modules for each in module.DESCRIPTOR.services_by_name.values() for m in each.methods]
    async with grpc.aio.insecure_channel(system.address) as channel:
        for method in methods:
            rpc = channel.unary_stream(f"/{method.containing_service.full_name}/{method.name}")
            call = rpc(b"", metadata=[("authorization", f"Bearer {editor.secret}")])
            with suppress(grpc.aio.AioRpcError):
                [_ async for _ in call]
            assert (await call.code() == grpc.StatusCode.PERMISSION_DENIED) == (method.name not in FOR_ANY_KEY), (
                method.name
            )


async def test_it_takes_an_editor_to_change_documents_and_an_admin_to_make_a_connection(firm, tmp_path):
    (file := tmp_path / "new.txt").write_text("New rent.")
    reader, editor = [await firm.user(role, "*:internal", role=role) for role in ("reader", "editor")]
    for call in reader.ingest(file, connection="press"), reader.delete("press.txt"):
        assert (await refusal(call))[0] is ForbiddenError
    assert (await editor.ingest(file, connection="press")).change == "added"
    assert (await editor.delete("new.txt")).name == "new.txt"
    assert (await refusal(editor.ingest(file, connection="fresh")))[0] is NotFoundError
    await firm.client.ingest(file, connection="fresh")
    assert "fresh" in await seen(await firm.user("al", "fresh:internal"))


async def test_a_key_is_stored_hashed_and_ends_when_it_expires_or_is_revoked(firm):
    brief = await firm.user("al", "*:public", expires_at=datetime.now(UTC) + timedelta(seconds=3))
    user = await firm.user("al", "*:public")
    assert (await seen(user), (await brief.whoami()).principal.name) == ({"press"}, "al")
    assert not any(secret.encode() in firm.catalog_bytes() for secret in (user.secret, firm.key))
    assert user.secret not in str(await firm.client.keys()) + str(await firm.client.audit())
    await firm.client.revoke_key(user.key_id)
    with pytest.raises(AuthenticationError, match="revoked"):
        await user.search("rent")
    await asyncio.sleep(3)
    with pytest.raises(AuthenticationError, match="expired"):
        await brief.search("rent")


async def test_a_grant_or_a_key_taken_away_in_mid_run_yields_no_evidence(firm):
    service, user = Service("tools"), await firm.user("al", "legal:restricted")
    changes = [firm.client.set_principal("al", grants=["legal:public"]), firm.client.revoke_key(user.key_id)]

    @service.node(Stage.CHUNK)
    async def meanwhile(candidates: Candidates) -> Candidates:
        await changes.pop(0)
        return candidates

    await firm.start(service)
    await firm.chain("gateway.retrieve", "tools.meanwhile")
    assert [hit.connection for hit in (await user.search("rent", pipeline="chain")).hits] == ["press"]
    with pytest.raises(AuthenticationError, match="revoked"):
        await user.search("rent", pipeline="chain")


async def test_a_new_admin_key_replaces_the_old_and_the_admin_cannot_be_locked_out(system):
    old = system.key
    for call in system.client.delete_principal("admin"), system.client.set_principal("admin", role="reader"):
        assert (await refusal(call))[0] is InvalidInputError
    await system.client.revoke_key("admin")
    await system.start("gateway")
    assert "Delete admin.key" in (await refusal(system.client.status()))[1]
    (system.data_dir / "admin.key").unlink()
    await system.start("gateway")
    assert (await system.client.whoami()).key_id == "admin"
    async with AsyncClient(system.address, old) as client:
        assert (await refusal(client.whoami()))[0] is AuthenticationError


async def test_each_key_has_its_own_rate_limit_which_only_slows_an_ingest(system, tmp_path):
    slow, other = await system.user("al", requests_per_second=0.001), await system.user("al")
    await slow.whoami()
    with pytest.raises(BusyError, match=r"limit of 0\.001 requests a second \(its own\)"):
        await slow.whoami()
    assert (await other.whoami()).key_id == other.key_id
    await system.start("gateway", limits={"requests_per_second": 2})
    assert (await system.add("a.txt", "Text.")).change == "added"
    refusals = await asyncio.gather(*(system.client.whoami() for _ in range(50)), return_exceptions=True)
    assert any("CITEBUS_LIMITS__REQUESTS_PER_SECOND" in str(each) for each in refusals)


async def test_the_audit_log_has_each_change_and_who_made_it(system, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 3)
    boss = await system.user("boss", "*:internal", role="admin")
    await boss.set_connection("deals", sensitivity="restricted")
    await boss.delete_connection("deals")
    await boss.save("{name: p, type: answer, text: Hi.}")
    await boss.apply()
    await boss.rollback(1)
    await boss.post_layout({"nodes": [], "edges": []})
    await boss.end_layout()
    await boss.revoke_key(boss.key_id)
    await system.client.delete_principal("boss")
    log = (await system.client.audit(None))[::-1]
    assert [each.number for each in log] == list(range(1, len(log) + 1))
    assert [(each.principal, each.action) for each in log[3:]] == [
        *(("admin", "principal.create"), ("admin", "key.create")),
        *(("boss", action) for action in ("connection.create", "connection.delete", "draft.save", "revision.apply")),
        *(("boss", action) for action in ("revision.rollback", "layout.post", "layout.end", "key.revoke")),
        ("admin", "principal.delete"),
    ]
    assert (log[5].key_id, log[5].subject, log[5].detail) == (boss.key_id, "deals", "compartment deals, restricted")


async def test_bad_access_input_is_refused_with_the_cause(library):
    client = library.client
    for call, cause in [
        (client.set_principal("a", grants=["legal"]), "not like legal,hr:confidential"),
        (client.set_principal("a", role="king"), "reader, editor, admin"),
        (client.set_principal("a\nb"), "control character"),
        (client.set_connection("attachments:" + new_ordered_id()), "kept for a conversation"),
        (client.delete_connection("default"), "still has documents"),
        (client.create_key("nobody"), "no principal named 'nobody'"),
        (client.create_key("admin", expires_at=datetime(2001, 1, 1, tzinfo=UTC)), "expire in the future"),
        (client.create_key("admin", requests_per_second=0), "above 0"),
        (client.revoke_key("nope"), "no key with that id"),
    ]:
        assert cause in (await refusal(call))[1]
