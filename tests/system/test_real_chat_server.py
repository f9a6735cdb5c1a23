"""Each node that uses an LLM, against a real server. A small model proves the protocol, not the quality."""

import asyncio
import os
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from citebus.gateway.planning.built_in import built_in_types
from citebus.runtime.tasks import background
from tests.support.system import EXAMPLES, eventually, running_system, stage, states

URL, MODEL = os.environ.get("TEST_CHAT_URL", ""), os.environ.get("TEST_CHAT_MODEL", "")
LLM_NODES = sorted(name for name, kind in built_in_types().items() if kind.uses_llm)
HISTORY = [{"question": "Is there a travel policy?", "answer": "Yes, and it covers hotels."}]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not URL, reason="TEST_CHAT_URL does not name an OpenAI-compatible server (plain HTTP)"),
]


@asynccontextmanager
async def relay():
    """Stands before the server, and notes which side of each connection is heard from and closes."""
    upstream, seen = urlsplit(URL), SimpleNamespace(connections=[], held=asyncio.Event())
    seen.held.set()

    async def connect(reader, writer):
        seen.connections.append(connection := SimpleNamespace(replying=False, closed_by_client=False))
        server_reader, server_writer = await asyncio.open_connection(upstream.hostname, upstream.port)

        async def replies():
            while data := await server_reader.read(65536):
                connection.replying = True
                await seen.held.wait()
                writer.write(data)
            writer.close()

        async with background(replies()):
            with suppress(ConnectionError):
                while data := await reader.read(65536):
                    connection.replying = False
                    server_writer.write(data)
            connection.closed_by_client = not writer.is_closing()
        server_writer.close()
        writer.close()

    async with await asyncio.start_server(connect, "127.0.0.1", 0) as server:
        seen.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{upstream.path}"
        yield seen


@pytest.fixture(scope="module")
async def real(tmp_path_factory):
    async with relay() as seen:
        llm = {"base_url": seen.url, "model": MODEL, "timeout_seconds": 280}
        async with running_system(tmp_path_factory.mktemp("real"), llm=llm) as system:
            await system.client.ingest(EXAMPLES / "travel-and-expenses-policy.md")
            await system.client.apply("{name: twice, policy: deep, budget: {steps: 2}}")
            system.seen = seen
            yield system


async def prepared(system, node):
    """Applies a pipeline in which this node alone uses the LLM. Gives its id there, and the question to ask."""
    retrieve, options = ("gateway.retrieve", {"top_k": 1}), {"pipeline": "chain", "history": HISTORY, "test": True}
    silent = "answer.compose", {"run_llm": False}
    if node == "planner.next_action":
        await system.chain(retrieve, silent)
        options["mode"] = "twice"
    elif node.startswith("answer."):
        await system.chain((node, {"max_tokens": 40}), *[retrieve] * (node == "answer.compose"))
    else:
        await system.chain((node, {"pool": 2} if node.startswith("rerank.") else {}), retrieve, silent)
    return "orchestrator" if "mode" in options else "n0", lambda: system.client.ask(
        "What is the hotel limit?", **options
    )


@pytest.mark.parametrize("node", LLM_NODES)
async def test_the_node_gets_a_reply(real, node):
    name, ask = await prepared(real, node)
    result = await ask()
    print(node, states(result)[name], stage(result, name).detail or stage(result, name).preview)
    assert result.run.llm_calls == 1
    # A small model may not keep to the form that it was asked for. Any other failure is the protocol's.
    assert states(result)[name] == "finished" or stage(result, name).detail.startswith("The LLM's reply")


@pytest.mark.parametrize("node", LLM_NODES)
async def test_cancelling_closes_its_connection(real, node):
    _, ask = await prepared(real, node)
    connections = real.seen.connections
    for connection in connections:
        connection.replying = False
    real.seen.held.clear()
    try:
        async with background(ask()):
            [connection] = await eventually(lambda: [each for each in connections if each.replying], 120)
            assert not connection.closed_by_client
        await eventually(lambda: connection.closed_by_client)
    finally:
        real.seen.held.set()
