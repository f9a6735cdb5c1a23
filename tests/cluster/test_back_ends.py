"""The whole system on servers, and moving between them."""

import asyncio
import base64
import ssl
from contextlib import nullcontext

import pytest
import trustme
from aiohttp import web

from citebus import AsyncClient
from citebus.bus import MemoryTransport
from citebus.errors import InvalidInputError, SetupError, UnavailableError
from citebus.runtime.tasks import background
from citebus.settings import OpenSearchSettings, Settings, WeaviateSettings
from citebus.system.backups import back_up, restore
from citebus.system.cluster import free_port
from citebus.system.services import load_service
from tests.support.commands import citebus
from tests.support.servers import new_database
from tests.support.system import eventually, running_system
from tests.support.web import web_server

RENT = "How much is the rent?"
servers = pytest.mark.servers


async def legs(system):
    response = await system.client.search(RENT)
    assert not response.warnings
    return {(hit.document, leg) for hit in response.hits for leg in ("dense", "sparse") if leg in hit.scores}


@pytest.fixture(params=[("sparse", "opensearch"), ("dense", "weaviate")], ids=lambda pair: pair[1])
def index_server(request):
    service, name = request.param
    return service, name, request.getfixturevalue(name)


@servers
async def test_a_reindex_moves_an_index_to_a_server_with_replicas_and_back_while_queries_go_on(system, index_server):
    service, name, server = index_server
    await system.add("lease.txt", "The rent is £900 a month.", metadata={"year": 2020})
    both, searches = await legs(system), []

    async def reindex():
        async def keep_searching():
            while True:
                searches.append(None)
                searches[-1] = await legs(system)

        async with background(keep_searching()):
            await system.client.reindex()
            count = len(searches)
            await eventually(lambda: len(searches) > count + 5)
        assert all(found == both for found in searches[:-1])
        searches.clear()

    await system.start(service, **{name: server})
    await reindex()
    assert not [*(system.data_dir / "indexes" / service).glob("[0-9]*")]
    async with load_service(service).running(Settings(data_dir=system.data_dir, **{name: server}), system.transport):
        await reindex()
        await system.add("lease.txt", "The rent is £900 a month.", metadata={"year": 2021})
        assert (await system.found(RENT, filter="year > 2020"), await legs(system)) == ({"lease.txt"}, both)
    await system.start(service, **{name: server | {"enabled": False}})
    await reindex()
    await system.start(service)
    assert await legs(system) == both


@pytest.mark.parametrize(("service", "name"), [("sparse", "opensearch"), ("dense", "weaviate")])
async def test_a_service_starts_while_its_server_is_down_and_is_not_ready(tmp_path, http, service, name):
    down = {
        "url": f"http://127.0.0.1:{free_port()}",
        **({"grpc_url": f"http://127.0.0.1:{free_port()}"} if service == "dense" else {}),
    }
    settings = Settings(data_dir=tmp_path, monitor_port=free_port(), **{name: down})
    async with (
        load_service(service).running(settings, MemoryTransport(), monitored=True),
        http.get(f"http://127.0.0.1:{settings.monitor_port}/readyz") as response,
    ):
        assert (response.status, f"CITEBUS_{name.upper()}__URL" in (await response.json())["cause"]) == (503, True)


@servers
async def test_opensearch_is_reached_with_a_password_over_verified_tls(opensearch, http, tmp_path):
    """Through a proxy that does what its security plugin would."""
    from citebus.services.sparse.opensearch_index import open_opensearch

    async def relay(request):
        if request.headers.get("authorization") != "Basic " + base64.b64encode(b"admin:right").decode():
            return web.Response(status=401)
        async with http.get(opensearch["url"] + request.path_qs) as response:
            return web.json_response(await response.json())

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")

    async def numbers(**settings):
        async with open_opensearch(OpenSearchSettings(**opensearch | {"url": url} | settings)) as store:
            return await store.numbers()

    async with web_server([web.get("/{path:.*}", relay)], tls) as url:
        assert await numbers(password="right", ca_file=ca_file) == set()
        with pytest.raises(SetupError, match="refused the credentials"):
            await numbers(password="wrong", ca_file=ca_file)
        with pytest.raises(UnavailableError, match="certificate"):
            await numbers(password="right")


@servers
async def test_weaviate_refuses_a_wrong_key(weaviate):
    from citebus.services.dense.weaviate_index import open_weaviate

    if not weaviate["api_key"]:
        pytest.skip("Weaviate: TEST_WEAVIATE_API_KEY is not set")
    for key in "wrong", None:
        with pytest.raises(SetupError, match="refused the credentials"):
            async with open_weaviate(WeaviateSettings(**weaviate | {"api_key": key}), None) as store:
                await store.numbers()


@servers
async def test_originals_in_a_bucket_reach_workers_that_share_no_folder(tmp_path, postgres, s3):
    async with running_system(tmp_path, catalog=postgres, originals=s3.settings) as system:
        await system.start("ingest", data_dir=tmp_path / "one")
        second = system.settings.model_copy(update={"data_dir": tmp_path / "two"})
        async with load_service("ingest").running(second, system.transport):
            await asyncio.gather(*(system.add(f"{n}.txt", f"The rent is £{n % 6}.") for n in range(12)))
            assert (len(await system.found(RENT, top_k=99)), len(s3.list())) == (12, 6)
            for number in range(7):
                await system.client.delete(f"{number}.txt")
            await eventually(lambda: len(s3.list()) == 5)
        await system.start("gateway", originals=s3.settings | {"location": "s3://no-such-bucket"})
        with pytest.raises(UnavailableError, match="CITEBUS_ORIGINALS__LOCATION"):
            await system.add("late.txt", "Late.")


async def everything(system, secret):
    async with AsyncClient(system.address, secret) as user:
        own = await user.conversations(), await user.runs(), (await user.ask(RENT)).citations
    admin = system.client
    shared = await admin.documents(), await admin.read("lease.txt"), await admin.revisions(), await admin.drafts()
    return own, shared, await admin.keys(), await admin.audit(), system.key


@pytest.mark.each_catalog
async def test_a_backup_of_a_running_system_restores_whole_on_an_empty_one(system, catalog, tmp_path):
    await system.add("lease.txt", "The rent is £900 a month.", metadata={"year": 2020})
    await system.client.save("{name: p, type: answer, text: Hi.}")
    user = await system.user("al", "*:internal")
    await user.ask(RENT, conversation_id=(await user.new_conversation()).id)
    await system.stop("ingest")
    async with background(system.add("late.txt", "The deposit is £50.")):
        await eventually(lambda: has(system, 2))
    assert await back_up(system.settings, tmp_path / "backup") == (2, [])
    await system.start("ingest")
    await eventually(lambda: system.found("deposit", documents=["late.txt"]))
    before = await everything(system, user.secret)
    with pytest.raises(InvalidInputError, match="in use"):
        await restore(system.settings, tmp_path / "backup")

    with new_database(catalog["url"]) if catalog else nullcontext({}) as empty:
        assert await restore(Settings(data_dir=tmp_path / "new" / "data", catalog=empty), tmp_path / "backup") == (
            2,
            [],
        )
        async with running_system(tmp_path / "new", catalog=empty) as restored:
            await restored.client.reindex()
            await eventually(lambda: restored.found("deposit", documents=["late.txt"]))
            assert await everything(restored, user.secret) == before
            await restored.client.set_connection("more")


async def has(system, count):
    return len(await system.client.documents()) == count


async def test_the_commands_back_up_and_restore_and_refuse_what_would_lose_data(system, tmp_path):
    await system.add("lease.txt", "The rent is £900 a month.")
    old, new, backup = (
        {"CITEBUS_DATA_DIR": str(system.data_dir)},
        {"CITEBUS_DATA_DIR": str(tmp_path / "new")},
        tmp_path / "b",
    )
    assert (await citebus("backup", backup, env=old)).out.startswith("Backed up 1 document")
    assert "is not empty" in (await citebus("backup", backup, env=old)).err
    assert "not a whole backup" in (await citebus("restore", system.data_dir, env=new)).err
    assert (await citebus("restore", backup, env=new)).out == "Restored 1 document.\n"
    [early] = (await citebus("search", RENT, "--json", env=new)).lines
    # The rebuild starts with the command, and may be over before the search.
    assert early["hits"] or (early["partial"] and "not built yet" in early["warnings"][0])
