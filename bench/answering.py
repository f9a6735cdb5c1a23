"""What profiles and the stages of an answer cost, against a released Citebus and as the contracts grow in number.

    python -m bench.answering DATA RELEASED_PYTHON [questions] [scifact] [growth]

DATA holds cuad/, scifact/ and contract-questions.json, and the scorers lie in `tools/` beside it.
"""

import asyncio
import json
import random
import sys
import tempfile
from contextlib import AsyncExitStack, closing
from pathlib import Path
from statistics import median

from sqlalchemy import insert, select

from bench.processes import held, served, timed
from citebus.catalog import Catalog, profiles, tables
from citebus.settings import Settings
from citebus.text.names import WORD, folded, is_ordinary
from citebus.v1.profiles_pb2 import PROFILE_STATE_COMPLETE, Profile

ROUNDS = 3


def thirty_contracts(data, folder):
    """Writes the scorer's contracts, and gives 100 look-ups on them."""
    sys.path.append(str(data.parent / "tools"))
    from score_answers import portfolio

    contracts, _ = portfolio(data / "cuad/dev.jsonl.gz")
    folder.mkdir()
    for contract in contracts:
        (folder / contract["file"]).write_text(contract["text"], "utf-8")
    wordings, draw = json.loads((data / "contract-questions.json").read_text("utf-8")), random.Random(0)
    pairs = draw.sample([(contract, texts[0]) for contract in contracts for texts in wordings["types"].values()], 100)
    return [text.format(draw.choice(wordings["names"]).format(**contract)) for contract, text in pairs]


async def ingestion_seconds(python, data_dir, source):
    async with served(data_dir, "up", python=python) as system:
        return (await timed(system.command("ingest", source)))[0]


async def compare_ingestion(name, pythons, scratch, source, rounds, at_most):
    """The two take turns, and change places after each round."""
    seconds = {side: [] for side in pythons}
    for number in range(rounds):
        for side in sorted(pythons, reverse=bool(number % 2)):
            seconds[side].append(await ingestion_seconds(pythons[side], scratch / f"{name}-{side}-{number}", source))
    for side, times in seconds.items():
        print(f"ingesting {name}, {side}: {', '.join(f'{each:.1f}' for each in times)} s")
    return held(f"ingesting {name}", median(seconds["now"]) / median(seconds["released"]), at_most=at_most)


async def median_seconds(systems, questions):
    """`systems` maps each name to an interpreter and a data folder. They take turns on each question."""
    seconds = {name: [] for name in systems}
    async with AsyncExitStack() as stack:
        clients = {
            name: (await stack.enter_async_context(served(folder, "up", python=python))).client
            for name, (python, folder) in systems.items()
        }
        for question in [questions[0], *questions]:
            for name, client in clients.items():
                seconds[name].append((await timed(client.ask(question)))[0])
                # The run is stored after its reply, and that must not slow the other side.
                await asyncio.sleep(0.02)
    medians = {name: median(times[1:]) for name, times in seconds.items()}
    print("median ask:", ", ".join(f"{name} {value * 1000:.0f} ms" for name, value in medians.items()))
    return medians


def copy_contracts(data_dir, total):
    """Each copy has the rows of a profile and no chunks, and its parties have names of their own."""
    draw = random.Random(total)

    def renamed(text, prefix):
        return WORD.sub(lambda word: word[0] if is_ordinary(folded(word["word"])) else prefix + word[0], text)

    with closing(Catalog(Settings(data_dir=data_dir))) as catalog, catalog.transaction() as db:
        documents = db.execute(select(tables.documents)).mappings().all()
        for number in range(total - len(documents)):
            document, prefix = documents[number % len(documents)], "".join(draw.choices("bcdfghklmnprstvz", k=4))
            old, new, document_id = document["current_version_id"], tables.new_id(), tables.new_id()
            version = db.execute(select(tables.versions).where(tables.versions.c.id == old)).mappings().one()
            copied = {"id": document_id, "name": f"copy-{number}.txt", "current_version_id": new}
            db.execute(insert(tables.documents), {**document, **copied, "latest_version_id": new})
            db.execute(insert(tables.versions), {**version, "id": new, "document_id": document_id, "chunk_count": 0})
            stored = db.execute(select(tables.profiles).where(tables.profiles.c.version_id == old)).one()
            profile = Profile(state=PROFILE_STATE_COMPLETE, title=stored.title, kind=stored.kind, is_contract=True)
            for name in Profile.FromString(stored.names).names:
                words = name.text.split()
                # A party whose name is all ordinary words must not be copied either.
                profile.names.add(text=renamed(" ".join([prefix, *words[1:]]), prefix), source=name.source)
            profiles.add(db, new, profile)
            clauses = select(tables.profile_clauses).where(tables.profile_clauses.c.version_id == old)
            if rows := [{**row, "version_id": new} for row in db.execute(clauses).mappings()]:
                db.execute(insert(tables.profile_clauses), rows)


async def main(data, released, parts):
    pythons, met = {"now": sys.executable, "released": released}, []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        questions = thirty_contracts(data, contracts := scratch / "contracts")
        if "questions" in parts:
            met.append(await compare_ingestion("contracts", pythons, scratch, contracts, ROUNDS, 1.35))
            systems = {side: (python, scratch / f"contracts-{side}-0") for side, python in pythons.items()}
            medians = await median_seconds(systems, questions)
            met.append(held("asking", medians["now"] / medians["released"], at_most=1.25))
        if "scifact" in parts:
            met.append(await compare_ingestion("scifact", pythons, scratch, data / "scifact/corpus.jsonl", 2, 1.05))
        if "growth" in parts:
            for total in 1000, 10_000:
                await ingestion_seconds(sys.executable, scratch / str(total), contracts)
                copy_contracts(scratch / str(total), total)
            systems = {total: (sys.executable, scratch / str(total)) for total in (1000, 10_000)}
            medians = await median_seconds(systems, questions)
            met.append(held("10,000 contracts against 1,000", medians[10_000] / medians[1000], at_most=2))
    return all(met)


if __name__ == "__main__":
    wanted = sys.argv[3:] or ["questions", "scifact", "growth"]
    sys.exit(not asyncio.run(main(Path(sys.argv[1]).resolve(), sys.argv[2], wanted)))
