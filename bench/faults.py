"""Kills parts of a cluster in turn, under steady ingestion and queries, and checks that nothing is lost.

Usage: python -m bench.faults [--rounds N | --short]. It starts nats-server, PostgreSQL and OpenSearch, which must be
installed. With TEST_WEAVIATE_URL the vectors are on that server; otherwise dense has one replica.
"""

import argparse
import asyncio
import os
import secrets
import shutil
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from bench.traffic import Traffic
from citebus import AsyncClient
from citebus.runtime.tasks import background, together
from citebus.system.cluster import Cluster
from citebus.system.services import service_names
from tests.support.programs import Nats, OpenSearch, Postgres

ADMIN_KEY = secrets.token_hex(16)
STEADY_SECONDS = 2


def environment(nats, postgres, opensearch):
    weaviate = {name: os.environ.get(f"TEST_WEAVIATE_{name}", "") for name in ("URL", "GRPC_URL", "API_KEY")}
    return {
        **nats.variables,
        **{f"CITEBUS_WEAVIATE__{name}": value for name, value in weaviate.items()},
        "CITEBUS_WEAVIATE__PREFIX": f"faults_{secrets.token_hex(4)}",
        "CITEBUS_OPENSEARCH__URL": opensearch.url,
        "CITEBUS_CATALOG__URL": postgres.variables["TEST_POSTGRES_URL"],
        "CITEBUS_ADMIN_KEY": ADMIN_KEY,
        "CITEBUS_RESEARCH__PUBLIC_APIS": "false",
    }


class Saboteur:
    def __init__(self, cluster, traffic):
        self.cluster, self.traffic, self.kills = cluster, traffic, 0

    async def fault(self, label, parts, *, may_fail=(), must_be_partial=False, meanwhile=None):
        """`may_fail` names the queries that this fault excuses: "any", or "streaming" answers."""
        started = time.monotonic()
        with self.traffic.during(label, may_fail):
            await together(part.stop(kill=True) if hasattr(part, "service") else part.stop() for part in parts)
            self.kills += len(parts)
            if must_be_partial:
                await self.traffic.expect_partial_answer(label)
            if meanwhile:
                meanwhile()
            await together(part.start() for part in parts)
            await self.traffic.recovered()
        print(f"{self.kills:3} kills: {label}, back after {time.monotonic() - started:.0f} s", flush=True)
        await asyncio.sleep(STEADY_SECONDS)

    async def one_replica_of(self, service, turn):
        replicas = self.cluster.of(service)
        streams = ["streaming"] if service in ("gateway", "answer") else []
        await self.fault(f"{service}, 1 of {len(replicas)}", [replicas[turn % len(replicas)]], may_fail=streams)

    async def all_of(self, service):
        await self.fault(f"all of {service}", self.cluster.of(service), must_be_partial=True)


async def main(rounds, short):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        nats, postgres, opensearch = await together(
            stack.enter_async_context(kind()) for kind in (Nats, Postgres, OpenSearch)
        )
        counts = dict.fromkeys(service_names(), 2) | {"dense": 2 if os.environ.get("TEST_WEAVIATE_URL") else 1}
        counts |= dict.fromkeys(["intent", "planner"] * short, 1)
        cluster = await stack.enter_async_context(
            Cluster(folder, counts, environment(nats, postgres, opensearch), (0, 0))
        )
        traffic = Traffic(
            await stack.enter_async_context(AsyncClient(cluster.address, ADMIN_KEY)), cluster.address, ADMIN_KEY
        )
        saboteur = Saboteur(cluster, traffic)
        await traffic.begin(folder)
        async with background(traffic.write(), traffic.ask()):
            for turn in range(rounds):
                for service in ["gateway", "ingest", "sparse", "rerank", "answer"] if short else counts:
                    await saboteur.one_replica_of(service, turn)
                wipe = (lambda: shutil.rmtree(nats.folder / "store")) if turn == 0 else None
                await saboteur.fault(
                    "NATS" + ", its store wiped" * bool(wipe), [nats], may_fail=["any"], meanwhile=wipe
                )
                if not short:
                    await saboteur.fault("OpenSearch", [opensearch], must_be_partial=True)
            for service in ["dense"] if short else ["dense", "sparse", "rerank"]:
                await saboteur.all_of(service)
            if not short:
                await saboteur.fault("PostgreSQL", [postgres], may_fail=["any"])
            await traffic.end()
        await traffic.audit()
    print(f"{saboteur.kills} kills. " + ", ".join(f"{count} {what}" for what, count in sorted(traffic.counts.items())))
    print(
        "\n".join(traffic.faults)
        or "Nothing was lost, stuck, doubled or brought back, and no query failed without excuse."
    )
    return bool(traffic.faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--short", action="store_true", help="one round, of fewer parts")
    arguments = parser.parse_args()
    sys.exit(asyncio.run(main(1 if arguments.short else arguments.rounds, arguments.short)))
