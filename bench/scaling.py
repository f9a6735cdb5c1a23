"""What more replicas give, and what an overload costs, over NATS with each replica in a process of its own.

Usage: python -m bench.scaling. It needs nats-server on PATH, and two idle cores.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import psutil

from citebus import AsyncClient
from citebus.client.channel import read_admin_key
from citebus.errors import BusyError
from citebus.runtime.tasks import together
from citebus.system.cluster import Cluster
from citebus.system.services import service_names
from tests.support.commands import serving
from tests.support.programs import Nats

SECONDS = 12
DELAY_CAPACITY, GATEWAY_CAPACITY = 4, 24
DELAY = "{name: delay, nodes: [{id: wait, type: delay.wait}]}"
RERANK = "{name: rerank, nodes: [{id: r, tool: search, settings: {mode: sparse, rerank: {pool: 30}}}]}"
QUESTION = "Which supplier must give written notice?"


async def load(call, clients, seconds, pause=0.02):
    """Each client calls again as soon as it may. Gives the times of the calls that were served, and of the refusals."""
    served, refused, end = [], [], time.monotonic() + seconds

    async def client(number):
        await asyncio.sleep(number / clients * pause)
        while (started := time.monotonic()) < end:
            try:
                assert not (await call()).partial
                served.extend([time.monotonic() - started] * (time.monotonic() <= end))
            except BusyError:
                refused.append(time.monotonic() - started)
                await asyncio.sleep(pause)

    await together(map(client, range(clients)))
    return served, refused


def report(what, ratio, holds, target):
    print(f"{what}: {ratio:.2f} (target {target}){'' if holds else ', MISSED'}", flush=True)
    return holds


async def delay_rates(client, environment, stack):
    """The load is the same both times, and more than either can take."""
    tool, rates = (sys.executable, str(Path(__file__).with_name("delay_tool.py"))), []
    environment = environment | {"CITEBUS_BUS__CAPACITY": str(DELAY_CAPACITY)}
    for more in 1, 3:
        await together(stack.enter_async_context(serving(*tool, env=environment)) for _ in range(more))
        await client.apply(DELAY)
        served, _ = await load(lambda: client.ask("Go", pipeline="delay"), 4 * DELAY_CAPACITY + 1, SECONDS, 0.1)
        rates.append(len(served) / SECONDS)
    print(f"A fixed delay: {rates[0]:.1f} requests a second with one replica, {rates[1]:.1f} with four")
    return report("Four replicas against one", rates[1] / rates[0], rates[1] >= 3.5 * rates[0], "at least 3.5")


async def rerank_rates(client, cluster, folder):
    clause = "the supplier must give written notice of any change to its prices, staff, premises or insurance, " * 4
    (folder / "terms.md").write_text("".join(f"# Clause {n}\n\nIn case {n}, {clause}at once.\n\n" for n in range(40)))
    await client.ingest(folder / "terms.md")
    await client.apply(RERANK)
    replicas, rates = cluster.of("rerank"), []
    for replica, core in zip(replicas, sorted(os.sched_getaffinity(0)), strict=False):
        for thread in psutil.Process(replica.process.pid).threads():
            os.sched_setaffinity(thread.id, {core})
    for replica in reversed(replicas):
        served, _ = await load(lambda: client.search(QUESTION, pipeline="rerank"), 8, 2 * SECONDS)
        rates.insert(0, len(served) / SECONDS / 2)
        await replica.stop()
    print(f"Reranking: {rates[0]:.2f} searches a second with one single-core replica, {rates[1]:.2f} with two")
    return report("Two replicas against one", rates[1] / rates[0], rates[1] >= 1.5 * rates[0], "at least 1.5")


async def overload(client, cluster, environment, stack):
    tool = sys.executable, str(Path(__file__).with_name("delay_tool.py"))
    await stack.enter_async_context(serving(*tool, env=environment))
    gateway, sizes = psutil.Process(cluster.of("gateway")[0].process.pid), []
    for _ in range(4):
        served, refused = await load(lambda: client.ask("Go", pipeline="delay"), 10 * GATEWAY_CAPACITY, SECONDS, 0.4)
        sizes.append(gateway.memory_info().rss / 2**20)
    times = [statistics.median(each) * 1000 for each in (served, refused)]
    print(f"Tenfold load: {len(served)} served in {times[0]:.0f} ms, {len(refused)} refused in {times[1]:.0f} ms")
    print(f"The gateway's memory after each {SECONDS} s: {', '.join(f'{size:.0f}' for size in sizes)} MiB")
    flat = report("Memory, last against first", sizes[-1] / sizes[0], sizes[-1] <= 1.1 * sizes[0], "at most 1.1")
    return (
        report("A refusal's time against an answer's", times[1] / times[0], times[1] <= times[0] / 4, "at most 0.25")
        and flat
    )


async def main():
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bus = (await stack.enter_async_context(Nats())).variables | {"CITEBUS_DATA_DIR": str(folder)}
        counts = dict.fromkeys(service_names(), 1) | {"rerank": 2}
        own = {"CITEBUS_MODELS__THREADS": "1", "CITEBUS_BUS__CAPACITY": str(GATEWAY_CAPACITY)}
        own["CITEBUS_RESEARCH__PUBLIC_APIS"] = "false"
        cluster = await stack.enter_async_context(Cluster(folder, counts, bus | own, (0, 0)))
        client = await stack.enter_async_context(AsyncClient(cluster.address, read_admin_key(folder)))
        await client.ask(QUESTION)
        sizes = {each.service: psutil.Process(each.process.pid).memory_info().rss / 2**20 for each in cluster.replicas}
        print("Memory at the start, in MiB: " + ", ".join(f"{name} {size:.0f}" for name, size in sizes.items()))
        async with AsyncExitStack() as tools:
            held = [await rerank_rates(client, cluster, folder), await delay_rates(client, bus, tools)]
        return not all([*held, await overload(client, cluster, bus, stack)])


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
