"""`citebus cluster` on real servers: its dashboards, logs and probes, and how it stops."""

import asyncio
import json
import math
import os
import shutil
import signal
from contextlib import AsyncExitStack, suppress
from types import SimpleNamespace

import psutil
import pytest

from citebus import AsyncClient, CitebusError
from citebus.client.channel import read_admin_key
from citebus.runtime.running import find_running
from citebus.runtime.tasks import background
from tests.support.chat_server import chat_server
from tests.support.commands import CITEBUS, serving
from tests.support.programs import Prometheus
from tests.support.servers import new_database, unique
from tests.support.system import EXAMPLES, NOTICE, ROOT, eventually, stage

pytestmark = pytest.mark.servers

ANSWER = "Either party may terminate by giving ninety (90) days' written notice [1]."


@pytest.fixture(scope="module")
async def cluster(nats_program, postgres_server, opensearch_server, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("cluster")
    async with AsyncExitStack() as stack:
        chat = await stack.enter_async_context(chat_server())
        chat.script = [ANSWER]
        env = {
            "CITEBUS_DATA_DIR": str(data_dir),
            "CITEBUS_GRPC_PORT": "0",
            "CITEBUS_HTTP_PORT": "0",
            "CITEBUS_CATALOG__URL": stack.enter_context(new_database(postgres_server))["url"],
            "CITEBUS_OPENSEARCH__URL": opensearch_server["url"],
            "CITEBUS_OPENSEARCH__PREFIX": unique(),
            "CITEBUS_LLM__BASE_URL": chat.url,
            "CITEBUS_LOG__FORMAT": "json",
            "CITEBUS_LOG__LEVEL": "INFO",
        }
        process = await stack.enter_async_context(serving(*CITEBUS, "cluster", "sparse=2", env=env))
        client = await stack.enter_async_context(AsyncClient(find_running(data_dir).address, read_admin_key(data_dir)))
        await client.ingest(EXAMPLES / "harbourline-services-agreement.md")
        yield SimpleNamespace(client=client, chat=chat, data_dir=data_dir, process=process)


def replica(cluster, service):
    children = psutil.Process(cluster.process.pid).children()
    return next(child for child in children if child.cmdline()[-2:] == ["serve", service])


async def test_every_replica_is_ready_and_both_of_a_stage_get_work(cluster, http):
    [listed] = json.loads((cluster.data_dir / "prometheus-targets.json").read_text())
    for target in listed["targets"]:
        async with http.get(f"http://{target}/readyz") as response:
            assert response.status == 200
    served = {stage(await cluster.client.search(NOTICE), "sparse").replica for _ in range(20)}
    assert (len(listed["targets"]), len(served)) == (11, 2)


async def test_a_log_is_json_lines_that_name_the_trace_and_hold_no_question(cluster):
    result = await cluster.client.ask(NOTICE)
    log = cluster.data_dir / "logs" / "gateway-1.log"
    await eventually(lambda: result.trace_id in log.read_text())
    [line] = [line for line in map(json.loads, log.read_text().splitlines()) if line.get("trace_id") == result.trace_id]
    assert line.items() >= {"service": "gateway", "level": "INFO", "outcome": "ok", "key_id": "admin"}.items()
    assert "Harbourline" not in log.read_text()


async def test_every_dashboard_query_returns_data_from_prometheus(cluster, http, tmp_path):
    if not shutil.which("prometheus") and not os.environ.get("CI"):
        pytest.skip("Prometheus: it is not on PATH")
    boards = [json.loads(path.read_text()) for path in (ROOT / "deploy/grafana/dashboards").glob("*.json")]
    waiting = {target["expr"] for board in boards for panel in board["panels"] for target in panel["targets"]}
    assert len(waiting) > 10

    async def traffic():
        for number in range(1000):
            cluster.chat.status = 500 if number % 3 == 0 else 200
            await cluster.client.ask(NOTICE)
            (tmp_path / "a.txt").write_text(f"Edition {number}.")
            await cluster.client.ingest(tmp_path / "a.txt")

    async def all_have_data():
        for query in list(waiting):
            async with http.get(
                f"{prometheus.url}/api/v1/query", params={"query": query.replace("$__rate_interval", "1m")}
            ) as response:
                if any(math.isfinite(float(each["value"][1])) for each in (await response.json())["data"]["result"]):
                    waiting.remove(query)
        await asyncio.sleep(0.5)
        return not waiting

    async with Prometheus(cluster.data_dir / "prometheus-targets.json") as prometheus, background(traffic()):
        with suppress(AssertionError):
            await eventually(all_have_data, 60)
    cluster.chat.status = 200
    assert waiting == set()


@pytest.mark.parametrize("service", ["answer", "gateway"])
async def test_on_sigterm_a_replica_is_not_ready_finishes_its_work_and_is_started_again(cluster, http, service):
    go_on, process = asyncio.Event(), replica(cluster, service)
    cluster.chat.script, cluster.chat.requests = [ANSWER[:20], go_on, ANSWER[20:]], []
    asking = asyncio.create_task(cluster.client.ask(NOTICE))
    await eventually(lambda: cluster.chat.requests)
    process.send_signal(signal.SIGTERM)

    async def is_stopping():
        async with http.get(f"http://127.0.0.1:{process.environ()['CITEBUS_MONITOR_PORT']}/readyz") as response:
            return (response.status, (await response.json()).get("cause")) == (503, "It is stopping.")

    async def answers():
        with suppress(CitebusError):
            return (await cluster.client.ask(NOTICE)).answered and not process.is_running()

    await eventually(is_stopping)
    go_on.set()
    assert ((await asking).answered, (await asking).partial) == (True, False)
    await eventually(answers, 90)
