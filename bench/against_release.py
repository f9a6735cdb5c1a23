"""Searches SciFact with this Citebus and with a released one, taking turns, from one client and from eight.

Usage: python -m bench.against_release SCIFACT FOLDER PYTHON. FOLDER is the data folder that ingestion.py left, and
PYTHON has the release installed. The release ingests the corpus into a folder beside FOLDER, unless that has it.
"""

import asyncio
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from bench.processes import held, processor, served
from bench.searching import compare, search_of
from citebus.evaluation.beir import read_beir
from citebus.runtime.tasks import together

CLIENTS, ROUNDS, ROUND_SECONDS = 8, 9, 3


async def searches_a_second(system, texts):
    search, start = search_of(system, "fast"), time.perf_counter()

    async def client():
        count = 0
        while time.perf_counter() < start + ROUND_SECONDS:
            await search(next(texts))
            count += 1
        return count

    return sum(await together(client() for _ in range(CLIENTS))) / (time.perf_counter() - start)


async def main(scifact, folder, python):
    beir = read_beir(scifact)
    print(processor())
    released_folder = folder.with_name(f"{folder.name}-released")
    async with served(folder, "up") as ours, served(released_folder, "up", python=python) as released:
        if (await released.client.status()).documents < (await ours.client.status()).documents:
            await released.client.ingest(beir.corpus)
        searches = {}
        for pipeline in "fast", "balanced":
            searches |= {pipeline: search_of(ours, pipeline), f"{pipeline}, released": search_of(released, pipeline)}
        seconds, ndcg = await compare(searches, beir.questions)
        texts, now, before = cycle(each.text for each in beir.questions), [], []
        for _ in range(ROUNDS):
            now.append(await searches_a_second(ours, texts))
            before.append(await searches_a_second(released, texts))
    print(f"{CLIENTS} clients get {median(now):.0f} searches a second, against {median(before):.0f}")
    return all(
        [
            held(f"{CLIENTS} clients, times as many searches", median(now) / median(before), at_least=2),
            held("balanced, share of the time", seconds["balanced"] / seconds["balanced, released"], at_most=0.8),
            held("balanced, nDCG@10 lost", ndcg["balanced, released"] - ndcg["balanced"], at_most=0.005),
        ]
    )


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), sys.argv[3])))
