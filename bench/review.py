"""What a grid saves against asking one by one, and how a page of the register grows with the contracts.

    python -m bench.review DATA RELEASED_PYTHON [grid] [register]

DATA holds cuad/ and contract-questions.json.
"""

import asyncio
import gzip
import json
import random
import sys
import tempfile
from contextlib import AsyncExitStack, closing
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from statistics import median

from sqlalchemy import insert

from bench.processes import held, served, timed
from citebus.catalog import Catalog, audit, connections, generations, profiles, scans, tables
from citebus.profiles.naming import named_profile
from citebus.settings import Settings
from citebus.v1.flags_pb2 import Fact, Scan, Terms
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE
from citebus.v1.scan_pb2 import ListContractsRequest, RegisterQuery
from citebus.v1.scan_pb2_grpc import ScanServiceStub

CONTRACTS, QUESTIONS = 100, 10
SIZES, ROUNDS, AMENDED = (5_000, 50_000), 15, 0.1
NEXT_QUARTER = {"from": "2027-01-01", "to": "2027-03-31"}
QUERIES = {
    "by name": {},
    "by law, descending": {"sort": "governing_law", "descending": True},
    "by notice deadline": {"sort": "notice_deadline"},
    "renewing next quarter": {"date": "next_renewal", **NEXT_QUARTER},
    "deadlines next quarter, by name": {"date": "notice_deadline", "sort": "document", **NEXT_QUARTER},
}


async def compare_grid(data, released_python, scratch):
    (folder := scratch / "contracts").mkdir()
    with gzip.open(data / "cuad/train.jsonl.gz", "rt", encoding="utf-8", newline="\n") as lines:
        for number, line in enumerate(islice(lines, CONTRACTS)):
            (folder / f"{number}.txt").write_text(json.loads(line)["text"], "utf-8")
    wordings = json.loads((data / "contract-questions.json").read_text("utf-8"))["types"].values()
    questions = [texts[0].format("this agreement") for texts in islice(wordings, QUESTIONS)]

    async def one_by_one(client):
        for path in folder.iterdir():
            for question in questions:
                await client.ask(question, documents=[path.name])

    seconds = {}
    for side, python in ("released", released_python), ("now", sys.executable):
        async with served(scratch / side, "up", python=python) as system:
            await system.command("ingest", folder)
            await system.client.ask(questions[0])
            work = system.client.grid(questions) if side == "now" else one_by_one(system.client)
            seconds[side], _ = await timed(work)
    print(f"{CONTRACTS} by {QUESTIONS}: a grid {seconds['now']:.1f} s, one by one {seconds['released']:.1f} s")
    return held("a grid against asking one by one", seconds["now"] / seconds["released"], at_most=0.1)


def store(db, connection_id, name, text):
    """Gives the ids of the document and its version."""
    document_id, version_id = tables.new_id(), tables.new_id()
    facts = {"connection_id": connection_id, "origin": "", "updated_at": 0, "metadata": {}, "metadata_revision": 1}
    current = {"current_version_id": version_id, "latest_version_id": version_id}
    db.execute(insert(tables.documents), {"id": document_id, "name": name, **facts, **current})
    file = {"job_id": "", "sha256": "", "size": 1}
    db.execute(insert(tables.versions), {"id": version_id, "document_id": document_id, **file})
    db.execute(insert(tables.texts), {"version_id": version_id, "pages": [], "text": text})
    profile = named_profile(name, name, text)
    profile.state = PROFILE_STATE_COMPLETE
    profiles.add(db, version_id, profile)
    return document_id, version_id


def build_register(data_dir, size):
    """Made-up contracts and their scans, written straight into the catalog. One in ten has an amendment."""
    chance = random.Random(0)
    with closing(Catalog(Settings(data_dir=data_dir))) as catalog:
        catalog.migrate()
        with catalog.transaction() as db:
            connection_id = connections.make(db, audit.SYSTEM, connections.by_default("for-review"))
            generations.start_first(db)
            for _ in range(size):
                party = "".join(chance.choices("bcdfgklmnprstaeiou", k=10)).title()
                between = f'between {party} Ltd ("Supplier") and Orlith Mills Ltd ("Customer")'
                start = date(2018, 1, 1) + timedelta(chance.randrange(3000))
                notice = f"{chance.choice([30, 60, 90])} days"
                text = f"This Supply Agreement is made on {start} {between}.\n\n1.2 Notice shall be {notice}."
                document_id, version_id = store(db, connection_id, f"{party} agreement.txt", text)
                values = {
                    "parties": f"{party} Ltd; Orlith Mills Ltd",
                    "effective_date": str(start),
                    "expiry": str(start + timedelta(730)) if chance.random() < 0.8 else "",
                    "renewal_term": chance.choice(["1 year", "1 year", "2 years", "1 month", "none"]),
                    "notice_period": notice,
                    "governing_law": chance.choice(["New York", "Delaware", "England and Wales", ""]),
                }
                facts = {column: Fact(value=value, quote="words") for column, value in values.items()}
                facts["notice_period"].start, facts["notice_period"].end = text.index("1.2 "), len(text)
                terms = Terms(**facts, renews_automatically=True, renews_repeatedly=True)
                scans.store(
                    db, Scan(document_id=document_id, version_id=version_id, playbook="commercial", terms=terms)
                )
                if chance.random() < AMENDED:
                    change = f'In clause 1.2, "{notice}" shall be replaced by "120 days".'
                    text = f"This Amendment is made {between}, and amends the Supply Agreement.\n\n{change}"
                    store(db, connection_id, f"{party} amendment.txt", text)


async def compare_register(scratch):
    async def page(client, query):
        request = ListContractsRequest(query=RegisterQuery(today="2026-12-30", **query))
        seconds, reply = await timed(ScanServiceStub(client._channel).ListContracts(request, metadata=client._headers))
        if len(reply.contracts) != 100:
            sys.exit("A page was not full.")
        return seconds

    met = []
    async with AsyncExitStack() as stack:
        clients = {}
        for size in SIZES:
            build_register(scratch / str(size), size)
            clients[size] = (await stack.enter_async_context(served(scratch / str(size), "up"))).client
        for name, query in QUERIES.items():
            first = [await page(client, query) for client in clients.values()]
            rounds = [[await page(client, query) for client in clients.values()] for _ in range(ROUNDS)]
            small, large = map(median, zip(*rounds, strict=True))
            print(f"{name}: {small * 1000:.0f} ms and {large * 1000:.0f} ms. At first {first[1]:.1f} s.")
            met.append(held(f"the register {name}, {SIZES[1]:,} against {SIZES[0]:,}", large / small, at_most=2))
    return all(met)


async def main(data, released_python, *parts):
    met = []
    with tempfile.TemporaryDirectory() as scratch:
        if not parts or "grid" in parts:
            met.append(await compare_grid(Path(data), released_python, Path(scratch)))
        if not parts or "register" in parts:
            met.append(await compare_register(Path(scratch)))
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(*sys.argv[1:])))
