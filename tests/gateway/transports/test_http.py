"""The RPCs over HTTP."""

import asyncio
import base64
import io
import json
import socket

import pytest

from citebus.errors import SetupError
from citebus.runtime.tasks import background
from citebus.settings import Settings
from citebus.system.services import load_service
from tests.support.chat_server import DROP, HANG
from tests.support.system import NOTICE, eventually


@pytest.fixture
def post(workshop, http):
    def call(rpc, body, key=workshop.key):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return http.post(
            f"{workshop.url}/citebus.v1.{rpc}", data=io.BytesIO(data), headers={"authorization": f"Bearer {key}"}
        )

    return call


async def events(response):
    return [json.loads(line[6:]) for line in (await response.text()).splitlines() if line.startswith("data: ")]


async def test_health_needs_no_key(workshop, http):
    async with http.get(f"{workshop.url}/healthz") as response:
        assert (response.status, await response.json()) == (200, {"status": "ok"})


async def test_a_search_gives_what_it_gives_over_grpc(workshop, post):
    async with post("QueryService/Search", {"query": NOTICE, "options": {"top_k": 2}}) as response:
        reply = await response.json()
    assert [hit["text"] for hit in reply["hits"]] == [
        hit.text for hit in (await workshop.client.search(NOTICE, top_k=2)).hits
    ]
    assert (reply["partial"], reply["warnings"]) == (False, [])


async def test_a_streamed_reply_is_events_and_a_failure_in_it_is_the_last(workshop, post):
    workshop.chat.script = ["Ninety (90) days'", " written notice [1].\n\ndata: {}"]
    async with post("QueryService/Ask", {"question": NOTICE}) as response:
        sent = await events(response)
    assert (response.content_type, all(sent)) == ("text/event-stream", True)
    assert "".join(event.get("token", "") for event in sent) == sent[-1]["result"]["answer"]
    workshop.chat.script = ["Ninety", DROP]
    async with post("QueryService/Ask", {"question": NOTICE}) as response:
        assert (await events(response))[-1]["code"] == "unavailable"
        assert "event: error\n" in await response.text()


@pytest.mark.parametrize("rpc", ["Ask", "Search"])
async def test_a_client_that_leaves_stops_the_llm(workshop, post, rpc):
    chat = workshop.chat
    chat.script, chat.requests, chat.disconnected = [HANG], [], asyncio.Event()
    body = {"question" if rpc == "Ask" else "query": NOTICE, "options": {"mode": "deep"}}

    async def wait():
        async with post(f"QueryService/{rpc}", body) as response:
            await response.read()

    async with background(wait()):
        await eventually(lambda: chat.requests)
    await asyncio.wait_for(chat.disconnected.wait(), 20)


async def test_an_upload_is_json_lines(workshop, post):
    conversation = (await workshop.client.new_conversation()).id
    pieces = [{"data": base64.b64encode(piece).decode()} for piece in (b"The rent ", b"is due.")]
    lines = [{"header": {"name": "a.txt", "conversation_id": conversation}}, *pieces]
    async with post("DocumentService/UploadDocument", "\r\n".join(map(json.dumps, lines)).encode() + b"\n") as response:
        job = (await response.json())["receipt"]["job_id"]
    async with post("DocumentService/WatchJob", {"job_id": job}) as response:
        assert (await events(response))[-1]["job"]["state"] == "STATE_READY"
    assert (await workshop.client.read("a.txt", conversation_id=conversation)).text == "The rent is due."


@pytest.mark.parametrize(
    ("rpc", "body", "status", "cause"),
    [
        ("Search", {"querry": "x"}, 400, 'no field "querry"'),
        ("Search", b"[1]", 400, "must be an object"),
        ("Search", b"\xff{", 400, "not the JSON of a SearchRequest"),
        ("Search", {"query": "\ud800"}, 400, "not the JSON"),
        ("Search", {"query": "x" * 4_200_000}, 400, "too large"),
        ("Ask", b"", 400, "question is empty"),
        ("Ask", {"question": "x", "options": {"pipeline": "no"}}, 404, "no pipeline named"),
    ],
    ids=range(7),
)
async def test_an_error_has_a_status_and_a_sentence(post, rpc, body, status, cause):
    async with post(f"QueryService/{rpc}", body) as response:
        assert (response.status, cause in (await response.json())["message"]) == (status, True)


async def test_keys_roles_and_rate_limits_are_those_of_grpc(workshop, post):
    user, statuses = await workshop.user("al", requests_per_second=0.001), []
    for key in "wrong", user.secret, user.secret:
        async with post("AccessService/ListKeys", {}, key) as response:
            statuses.append(response.status)
    assert (statuses, response.headers["retry-after"]) == ([401, 403, 429], "1")


async def test_a_port_that_was_asked_for_must_be_free_and_the_default_one_need_not_be(system, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SetupError, match="CITEBUS_HTTP_PORT"):
            await system.start("gateway", http_port=port)
        settings = Settings(data_dir=system.data_dir, grpc_port=0)
        settings.__dict__["http_port"] = port  # As if it were the default.
        async with load_service("gateway").running(settings, system.transport) as gateway:
            assert (gateway.url.endswith(f":{port}"), f"Port {port} is in use" in caplog.text) == (False, True)
