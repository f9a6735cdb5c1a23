"""Kills, freezes and cuts off parts of a cluster under steady work, and checks that nothing is lost, stuck or doubled.

Usage: python -m bench.faults [--kills N | --short]. It starts nats-server, PostgreSQL and OpenSearch, which must be
installed. With `weaviate` on PATH it starts that too; otherwise the vectors are embedded, and dense has one replica.
"""

import argparse
import asyncio
import random
import secrets
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle
from pathlib import Path

from bench.cable import Cable
from bench.reviewers import Reviewers
from bench.run_records import records_missing
from bench.traffic import Traffic
from citebus import AsyncClient
from citebus.runtime.tasks import background, together
from citebus.system.cluster import Cluster
from citebus.system.services import service_names
from tests.support.programs import Nats, OpenSearch, Postgres, Weaviate

ADMIN_KEY = secrets.token_hex(16)
STEADY_SECONDS = 1
# Longer than any lease, so that the work of what is frozen or cut off passes to another replica before it is back.
AWAY_SECONDS = 18
KILLED_AT_ONCE = 5


def environment(nats, postgres, opensearch, weaviate):
    vectors = weaviate.variables if weaviate else {}
    return {
        **nats.variables,
        **{name.replace("TEST_WEAVIATE_", "CITEBUS_WEAVIATE__"): value for name, value in vectors.items()},
        "CITEBUS_OPENSEARCH__URL": opensearch.url,
        "CITEBUS_CATALOG__URL": postgres.variables["TEST_POSTGRES_URL"],
        "CITEBUS_ADMIN_KEY": ADMIN_KEY,
        "CITEBUS_RESEARCH__PUBLIC_APIS": "false",
    }


class Saboteur:
    def __init__(self, cluster, traffic):
        self.cluster, self.traffic, self.kills = cluster, traffic, Counter()
        self._chance = random.Random(0)

    @asynccontextmanager
    async def _fault(self, label, may_fail=(), *, is_outage=True):
        """`may_fail` names the queries that this fault excuses: "any", or "streaming" answers."""
        started = time.monotonic()
        with self.traffic.during(label, may_fail, is_outage):
            yield
            await self.traffic.recovered()
        print(f"{self.kills.total():3} kills: {label}, back after {time.monotonic() - started:.0f} s", flush=True)
        await asyncio.sleep(STEADY_SECONDS)

    async def _kill(self, replicas):
        await together(replica.stop(kill=True) for replica in replicas)
        self.kills.update(replica.service for replica in replicas)

    async def kill_one_of_each(self, services):
        """Some at a time, in any order."""
        shuffled = self._chance.sample(services, len(services))
        for start in range(0, len(shuffled), KILLED_AT_ONCE):
            names = shuffled[start : start + KILLED_AT_ONCE]
            replicas = [self._chance.choice(self.cluster.of(name)) for name in names]
            streams = ["streaming"] if {"gateway", "answer"} & set(names) else []
            is_outage = any(len(self.cluster.of(name)) == 1 for name in names)
            async with self._fault(f"one each of {', '.join(names)}", streams, is_outage=is_outage):
                await self._kill(replicas)
                await together(replica.start() for replica in replicas)

    async def kill_all_of(self, service):
        async with self._fault(f"all of {service}"):
            await self._kill(self.cluster.of(service))
            if service in ("dense", "sparse", "rerank"):
                await self.traffic.expect_partial_answer(f"all of {service}")
            await together(replica.start() for replica in self.cluster.of(service))

    async def kill_server(self, server, *, wipe=False):
        name, is_index = type(server).__name__, isinstance(server, OpenSearch | Weaviate)
        async with self._fault(f"{name}, its store wiped" if wipe else name, [] if is_index else ["any"]):
            await server.stop()
            self.kills[name] += 1
            if is_index:
                await self.traffic.expect_partial_answer(name)
            if wipe:
                shutil.rmtree(server.folder / "store")
            await server.start()

    async def freeze(self, label, parts):
        async with self._fault(f"{label} frozen", ["any"]):
            for part in parts:
                part.process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(AWAY_SECONDS)
            for part in parts:
                part.process.send_signal(signal.SIGCONT)

    async def cut(self, cable):
        async with self._fault("half of the replicas cut off from NATS", ["any"]):
            cable.cut()
            await asyncio.sleep(AWAY_SECONDS)
            cable.mend()


async def short_run(saboteur, nats):
    await saboteur.kill_one_of_each(["gateway", "ingest", "sparse", "rerank", "answer"])
    await saboteur.kill_server(nats, wipe=True)
    await saboteur.kill_all_of("dense")


async def full_run(saboteur, servers, cable, kills):
    cluster, names = saboteur.cluster, list(service_names())
    await saboteur.kill_server(servers[0], wipe=True)
    for service in "dense", "sparse", "rerank", "scan", "research":
        await saboteur.kill_all_of(service)
    for some in names[::2], names[1::2]:
        await saboteur.freeze(f"one each of {', '.join(some)}", [cluster.of(name)[0] for name in some])
    await saboteur.freeze("NATS", servers[:1])
    await saboteur.freeze("the indexes' servers", servers[2:])
    await saboteur.cut(cable)
    for turn, server in enumerate(cycle(servers)):
        if saboteur.kills.total() >= kills and turn >= len(servers):
            break
        await saboteur.kill_server(server)
        for _ in range(2):
            await saboteur.kill_one_of_each(names)


async def main(kills, short):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kinds = [Nats, Postgres, OpenSearch, Weaviate] if shutil.which("weaviate") else [Nats, Postgres, OpenSearch]
        servers = await together(stack.enter_async_context(kind()) for kind in kinds)
        nats, postgres, opensearch, weaviate = [*servers, None][:4]
        cable = await stack.enter_async_context(Cable(nats.port))
        counts = dict.fromkeys(service_names(), 2) | {"dense": 2 if weaviate else 1}
        if short:
            counts |= dict.fromkeys(["intent", "planner", "scan", "research"], 1)
        cluster = Cluster(folder, counts, environment(nats, postgres, opensearch, weaviate), (0, 0))
        for service in counts:
            for replica in cluster.of(service)[1:]:
                replica.environment = {**replica.environment, "CITEBUS_NATS__URL": f"nats://127.0.0.1:{cable.port}"}
        await stack.enter_async_context(cluster)
        client = await stack.enter_async_context(AsyncClient(cluster.address, ADMIN_KEY))
        traffic = Traffic(client, cluster.address, ADMIN_KEY)
        saboteur, reviewers = Saboteur(cluster, traffic), Reviewers(traffic)
        await traffic.begin(folder)
        if missing := await records_missing(cluster, ADMIN_KEY, postgres.variables["TEST_POSTGRES_URL"]):
            traffic.faults.append(f"{missing} records of runs queued behind the write lock.")
        await reviewers.begin()
        async with background(traffic.write(), traffic.ask()):
            reviewing = asyncio.create_task(reviewers.work())
            await (short_run(saboteur, nats) if short else full_run(saboteur, servers, cable, kills))
            reviewers.end()
            await reviewing
            await traffic.end()
        await traffic.audit()
        await reviewers.audit()
    print(f"{saboteur.kills.total()} kills: {listed(saboteur.kills)}.\n{listed(traffic.counts)}.")
    print(
        "\n".join(traffic.faults)
        or "Nothing was lost, stuck, doubled or brought back, and no query failed without excuse."
    )
    return bool(traffic.faults)


def listed(counts):
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--short", action="store_true", help="a few kills, of fewer parts")
    arguments = parser.parse_args()
    sys.exit(asyncio.run(main(arguments.kills, arguments.short)))
