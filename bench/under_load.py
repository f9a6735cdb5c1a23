"""How much longer a search takes during a bulk load.

Usage: python -m bench.under_load SCIFACT FOLDER, where FOLDER is the data folder that ingestion.py left. Quiet spells
take turns with loads of further copies of SciFact's abstracts, into a copy of that folder.
"""

import asyncio
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from bench.processes import held, served
from bench.searching import PAUSE_SECONDS, search_of
from citebus.evaluation.beir import read_beir

PIPELINES = "fast", "balanced"
ROUNDS, RECORDS_A_LOAD, QUIET_SECONDS = 3, 250, 8


async def search_during(work, system, texts, times):
    going_on = asyncio.create_task(work)
    while not going_on.done():
        text = next(texts)
        for pipeline in PIPELINES:
            await asyncio.sleep(PAUSE_SECONDS)
            seconds, _ = await search_of(system, pipeline)(text)
            times[pipeline].append(seconds)
    await going_on


async def main(scifact, folder):
    beir, quiet, loaded = read_beir(scifact), defaultdict(list), defaultdict(list)
    lines = beir.corpus.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        async with served(shutil.copytree(folder, Path(scratch, "data")), "up") as system:
            for number in range(ROUNDS):
                load = Path(scratch, f"load-{number}.jsonl")
                load.write_bytes(b"".join(lines[number * RECORDS_A_LOAD : (number + 1) * RECORDS_A_LOAD]))
                texts = [each.text for each in beir.questions[number::ROUNDS]]
                await search_during(asyncio.sleep(QUIET_SECONDS), system, cycle(texts), quiet)
                await search_during(system.client.ingest(load), system, cycle(texts), loaded)
    met = []
    for pipeline in PIPELINES:
        for name, times in {"quiet": quiet[pipeline], "during a load": loaded[pipeline]}.items():
            slow = quantiles(times, n=20)[-1]
            print(f"{pipeline}, {name}: median {median(times) * 1000:.1f} ms, 95% within {slow * 1000:.1f} ms")
        met.append(held(f"{pipeline}, times as long", median(loaded[pipeline]) / median(quiet[pipeline]), at_most=2))
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())))
