"""/mcp, through the official client, in the protocol with a handshake and in the one without."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from citebus.runtime.tasks import background
from citebus.settings import Settings
from citebus.system.services import load_service
from tests.support.chat_server import HANG
from tests.support.files import pdf
from tests.support.system import NOTICE, eventually

HARBOURLINE = "harbourline-services-agreement.md"


@asynccontextmanager
async def connected(system, key=None, mode="auto", **options):
    async with (
        httpx2.AsyncClient(headers={"authorization": f"Bearer {key or system.key}"}, timeout=60, **options) as http,
        Client(streamable_http_client(f"{system.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def result(client, tool, **arguments):
    called = await client.call_tool(tool, arguments)
    assert not called.is_error, called.content
    assert json.loads(called.content[0].text) == called.structured_content
    return called.structured_content


async def failure(client, tool, **arguments):
    called = await client.call_tool(tool, arguments)
    assert called.is_error
    return called.content[0].text


@pytest.fixture
def post(workshop, http):
    async def call(method, key=workshop.key, url=workshop.url, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        async with http.post(f"{url}/mcp", json=message, headers={"authorization": f"Bearer {key}"}) as response:
            return response.status, await response.json()

    return call


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tools_give_what_the_rpcs_give(workshop, mode):
    workshop.chat.script = ["Ninety (90) days' written notice [1]."]
    async with connected(workshop, mode=mode) as client:
        tools = {tool.name: tool.input_schema["required"] for tool in (await client.list_tools()).tools}
        assert tools == {"search": ["query"], "ask": ["question"], "scan": ["document"], "read": ["document"]}

        hits = (await result(client, "search", query=NOTICE, top_k=2, filter=None))["hits"]
        assert [hit["text"] for hit in hits] == [h.text for h in (await workshop.client.search(NOTICE, top_k=2)).hits]

        [cited] = (await result(client, "ask", question=NOTICE))["citations"]
        place = {"document": cited["document"], "start": cited["start"], "length": cited["end"] - cited["start"]}
        assert (await result(client, "read", **place))["text"] == cited["quote"]

        scan = await result(client, "scan", document=HARBOURLINE, clauses=mode == "auto")
        stored = await workshop.client.flags(document=HARBOURLINE)
        assert {flag["id"] for flag in scan["flags"]} == {flag.id for flag in stored} != set()
        assert ("clauses" in scan) == (mode == "auto")


async def test_a_document_is_read_in_parts_or_by_page(workshop):
    line = "The keys are kept by the porter."
    await workshop.client.set_connection("paged", review=True)
    await workshop.add("two.pdf", pdf("The rent is due on Mondays.", line), connection="paged")
    async with connected(workshop) as client:
        text, start = "", 0
        while start is not None:
            part = await result(client, "read", document=HARBOURLINE, start=start, length=1500)
            text, start = text + part["text"], part["next_start"]
        assert (text, part["start"] > 0) == ((await workshop.client.read(HARBOURLINE)).text, True)

        page = await result(client, "read", document="two.pdf", page=2)
        assert (page["text"].strip(), [each["number"] for each in page["pages"]]) == (line, [2])
        assert "has 2 pages" in await failure(client, "read", document="two.pdf", page=3)


async def test_a_model_is_told_what_it_got_wrong(workshop):
    async with connected(workshop) as client:
        assert "at query: Field required" in await failure(client, "search")
        assert "takes: top_k, connections" in await failure(client, "search", query="rent", connection="default")
        assert "CITEBUS_LIMITS__TOP_K" in await failure(client, "search", query="rent", top_k=101)
        assert "has no pages" in await failure(client, "read", document=HARBOURLINE, page=1)
        assert "past the end" in await failure(client, "read", document=HARBOURLINE, start=10**9)
        assert "commercial" in await failure(client, "scan", document=HARBOURLINE, playbook="no")
        with pytest.raises(MCPError, match="There are: search, ask, scan, read"):
            await client.call_tool("delete", {})


async def test_what_is_out_of_scope_does_not_exist(workshop):
    async with connected(workshop, (await workshop.user("outsider", "hr:internal")).secret) as client:
        assert (await result(client, "search", query=NOTICE))["hits"] == []
        assert not (await result(client, "ask", question=NOTICE))["answered"]
        for tool in "read", "scan":
            hidden, absent = [await failure(client, tool, document=name) for name in (HARBOURLINE, "absent.md")]
            assert hidden == absent.replace("absent.md", HARBOURLINE)


async def test_every_request_needs_a_key_and_counts_once(workshop, post):
    search = {"name": "search", "arguments": {"query": "rent"}}
    for method, params in ("tools/list", {}), ("tools/call", search), ("tools/call", {"name": "search"}):
        status, reply = await post(method, "wrong", **params)
        assert (status, "key" in reply["error"]["message"]) == (401, True)
    key = (await workshop.user("slow", requests_per_second=0.001)).secret
    first, second = [(await post("tools/call", key, **search))[1]["result"] for _ in range(2)]
    assert (first["isError"], "over the limit" in second["content"][0]["text"]) == (False, True)
    assert (await post("tools/list", key))[0] == 429


async def test_any_replica_takes_any_request(workshop):
    async def to_the_other_port(request):
        ports.reverse()
        request.url = request.url.copy_with(port=ports[0])

    async with load_service("gateway").running(workshop.settings, workshop.transport) as second:
        ports = [httpx2.URL(url).port for url in (workshop.url, second.url)]
        async with connected(workshop, mode="legacy", event_hooks={"request": [to_the_other_port]}) as client:
            first, again = [await result(client, "read", document=HARBOURLINE) for _ in range(2)]
    assert first == again


async def test_a_run_holds_one_of_the_gateway_s_places_until_its_client_leaves(workshop, post, http):
    async def busy():
        _, reply = await post("tools/call", url=gateway.url, name="search", arguments={"query": "rent"})
        return "gateway is busy" in reply["result"]["content"][0]["text"]

    chat, settings = workshop.chat, Settings(**workshop.settings.model_dump() | {"bus": {"capacity": 1}})
    chat.script, chat.requests, chat.disconnected = [HANG], [], asyncio.Event()
    async with load_service("gateway").running(settings, workshop.transport) as gateway:
        async with background(post("tools/call", url=gateway.url, name="ask", arguments={"question": NOTICE})):
            await eventually(lambda: chat.requests)
            assert await busy()
            async with http.post(f"{gateway.url}/v1/chat/completions") as response:
                assert response.status == 429
        await asyncio.wait_for(chat.disconnected.wait(), 20)
        assert not await busy()


async def test_the_client_s_cancelling_stops_the_llm(workshop):
    chat = workshop.chat
    chat.script, chat.requests, chat.disconnected = [HANG], [], asyncio.Event()
    async with connected(workshop) as client:
        async with background(client.call_tool("ask", {"question": NOTICE})):
            await eventually(lambda: chat.requests)
        await asyncio.wait_for(chat.disconnected.wait(), 20)


@pytest.mark.slow
def test_a_gateway_starts_without_the_sdk():
    code = "import sys, citebus.gateway.service; print([name for name in sys.modules if name.startswith('mcp')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
