"""Searches SciFact's test split with Citebus, LanceDB and Haystack, with the same models, taking turns."""

import argparse
import asyncio
import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

from bench.ingestion import MODELS, haystack_in
from bench.processes import held, peer, processor, served
from bench.searching import compare, search_of
from citebus.evaluation.beir import read_beir

STARTS = 3
PEER_VECTORS = "peer-vectors.json"


async def embed_for_peers(beir, folder, python):
    """Both peers get the same vectors, which Haystack makes in fp32."""
    if not (folder / PEER_VECTORS).exists():
        async with haystack_in(python) as haystack:
            await haystack.ask("ingest", {record.id: f"{record.title} {record.text}" for record in beir.documents()})
            await haystack.ask("save", str(folder / PEER_VECTORS))


async def against_lancedb(system, folder, python, questions):
    async with peer(python, "lancedb_peer.py", MODELS.embedding) as lancedb:
        print(lancedb.versions)
        await lancedb.ask("load", str(folder / PEER_VECTORS))
        searches = {"fast": search_of(system, "fast"), "LanceDB": partial(lancedb.ask, "lancedb")}
        seconds, ndcg = await compare(searches, questions)
    return [
        held("nDCG@10 of fast", ndcg["fast"], at_least=0.71),
        held("fast, times as fast as LanceDB", seconds["LanceDB"] / seconds["fast"], at_least=1),
    ]


async def against_haystack(system, folder, python, questions):
    async with haystack_in(python) as haystack:
        print(haystack.versions)
        await haystack.ask("load", str(folder / PEER_VECTORS))
        searches = {name: search_of(system, name) for name in ("fast", "balanced", "thorough")}
        searches |= {name: partial(haystack.ask, name) for name in ("hybrid", "reranked")}
        seconds, _ = await compare(searches, questions)
    return [
        held("fast, times as fast as Haystack's hybrid", seconds["hybrid"] / seconds["fast"], at_least=8),
        held("balanced, times as fast as its reranked", seconds["reranked"] / seconds["balanced"], at_least=8),
    ]


async def start_up(folder, python):
    """Citebus opens the ingested corpus, while Haystack's store starts empty."""
    ours, theirs, clock = [], [], asyncio.get_running_loop().time
    for _ in range(STARTS):
        async with served(folder, "up") as system:
            ours.append(system.start_seconds)
        start = clock()
        async with haystack_in(python):
            theirs.append(clock() - start)
    print(f"ready in {median(ours):.1f} s against {median(theirs):.1f} s")
    return [held("start-up, share of Haystack's", median(ours) / median(theirs), at_most=1 / 3)]


async def main(scifact, folder, python, one_in):
    beir = read_beir(scifact)
    questions = beir.questions
    await embed_for_peers(beir, folder, python)
    print(processor())
    async with served(folder, "up") as system:
        met = await against_lancedb(system, folder, python, questions)
        met += await against_haystack(system, folder, python, questions[::one_in])
    return all(met + await start_up(folder, python))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="a BEIR folder")
    parser.add_argument("folder", type=Path, help="the data folder that ingestion.py left")
    parser.add_argument("--peer-python", required=True, help="a Python that has peer-requirements.txt")
    parser.add_argument("--one-in", type=int, default=1, help="give Haystack, which is slow, one claim in so many")
    given = parser.parse_args()
    # Both sides start from compiled code, as an installed package does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.exit(not asyncio.run(main(given.scifact, given.folder.absolute(), given.peer_python, given.one_in)))
