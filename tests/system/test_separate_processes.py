"""A real nats-server, and every service in a process of its own."""

import asyncio
import json
import os
import shutil
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from citebus import AsyncClient
from citebus.client.channel import read_admin_key
from citebus.runtime.running import find_running
from citebus.system.private_nats import private_nats
from citebus.system.services import service_names
from tests.support.collector import collector
from tests.support.commands import CITEBUS, run, serving
from tests.support.system import EXAMPLES, NOTICE, eventually, stage

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
async def cluster(nats_program, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("cluster")
    async with AsyncExitStack() as stack:
        nats = await stack.enter_async_context(private_nats(nats_program))
        received = await stack.enter_async_context(collector())
        env = received.environment | {
            "CITEBUS_DATA_DIR": str(data_dir),
            "CITEBUS_GRPC_PORT": "0",
            "CITEBUS_NATS__URL": nats.url,
            "CITEBUS_NATS__TOKEN": nats.token.get_secret_value(),
        }
        processes = {}

        async def start(name):
            processes[name] = await stack.enter_async_context(serving(*CITEBUS, "serve", name, env=env))

        # The gateway first: nothing may depend on the order.
        for name in reversed(service_names()):
            await start(name)
        address, key = find_running(data_dir).address, read_admin_key(data_dir)
        client = await stack.enter_async_context(AsyncClient(address, key))
        await client.ingest(EXAMPLES / "harbourline-services-agreement.md")
        yield SimpleNamespace(
            client=client, address=address, key=key, received=received, processes=processes, start=start, env=env
        )


async def test_a_cited_answer_and_one_trace_with_spans_from_every_service_on_the_path(cluster):
    result = await cluster.client.ask(NOTICE)
    assert (result.answered, result.partial) == (True, False)
    citation = result.citations[0]
    assert "ninety (90) days" in citation.quote
    assert (await cluster.client.read(citation.document)).text[citation.start : citation.end] == citation.quote

    expected = {f"citebus-{name}" for name in service_names() if name not in ("ingest", "scan", "research")}

    def roots():
        spans = cluster.received.spans(result.trace_id)
        ids = {span.span_id for _, span in spans}
        whole = {service for service, _ in spans} == expected
        return whole and [span.name for _, span in spans if span.parent_span_id not in ids]

    await eventually(lambda: roots() == ["citebus.v1.QueryService/Ask"])
    assert len({process.pid for process in cluster.processes.values()}) == 10


async def test_grpcurl_lists_and_calls_the_api(cluster):
    if not shutil.which("grpcurl") and not os.environ.get("CI"):
        pytest.skip("grpcurl is not on PATH")
    assert "citebus.v1.QueryService" in (await run("grpcurl", "-plaintext", cluster.address, "list")).out.split()
    asked = await run(
        *("grpcurl", "-plaintext", "-H", f"authorization: Bearer {cluster.key}"),
        *("-d", json.dumps({"question": NOTICE}), cluster.address, "citebus.v1.QueryService/Ask"),
    )
    last = json.loads(asked.out[asked.out.rindex("\n{") :])
    assert "ninety (90) days" in last["result"]["citations"][0]["quote"]


async def test_a_killed_service_makes_answers_partial_until_it_is_back(cluster):
    cluster.processes["rerank"].kill()
    await cluster.processes["rerank"].wait()
    result = await cluster.client.ask(NOTICE)
    assert (result.answered, result.partial) == (True, True)
    await cluster.start("rerank")
    assert not (await cluster.client.ask(NOTICE)).partial


async def test_an_upload_outlives_a_killed_ingest_worker(cluster, tmp_path):
    path = tmp_path / "long.txt"
    path.write_text("".join(f"PART {n}\n\nLocker {n} holds a spare key.\n\n" for n in range(900)))
    worker = cluster.processes["ingest"]

    def kill_it_once(detail):
        if detail.startswith("Indexed") and not killed:
            worker.kill()
            killed.append(asyncio.create_task(cluster.start("ingest")))

    killed = []
    await cluster.client.ingest(path, on_progress=kill_it_once)
    await killed[0]
    hits = (await cluster.client.search("Which locker holds a spare key?", top_k=100)).hits
    assert len({hit.start for hit in hits}) == 100
    assert (await cluster.client.read("long.txt")).document.chunk_count == 900


async def test_the_example_tool_joins_the_bus_and_runs_in_its_pipeline(cluster):
    async with serving(sys.executable, EXAMPLES.parent / "custom_tool.py", env=cluster.env):
        assert not (await cluster.client.apply(EXAMPLES.parent / "pipelines" / "figures.yaml")).warnings
        result = await cluster.client.search(NOTICE, pipeline="figures")
    assert (stage(result, "figures").replica[:6], result.partial) == ("house-", False)
    assert result.hits[0].scores["figures"] == result.hits[0].scores["blended"] + 1
    assert "is not running" in (await cluster.client.search(NOTICE, pipeline="figures")).warnings[0]
