"""How `fast` grows from 100,000 to 1,000,000 chunks, and what the vector index loses against exact search.

Usage: python -m bench.growth SCIFACT FOLDER, where FOLDER is the data folder that ingestion.py left. The two corpora
are made beside it, unless they are there, and take 4 GB.
"""

import asyncio
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from statistics import fmean, median

import numpy as np

from bench.large_corpus import build, real_documents
from bench.processes import held, processor, served, timed
from bench.searching import PAUSE_SECONDS
from citebus.evaluation.beir import read_beir
from citebus.models.encoders import Embedder
from citebus.runtime.tasks import background
from citebus.services.dense.stored import Reader, vectors_of
from citebus.services.dense.vectors import ModelId
from citebus.settings import ModelSettings

SIZES, QUERIES, TOP, GROUP = (100_000, 1_000_000), 100, 10, 7
FILTERS = {"no filter": "", "a filter that keeps 1%": f"group == {GROUP}"}
# The dense leg of `fast` alone, since the keyword leg is exact.
DENSE = {"id": "search", "tool": "search", "settings": {"mode": "dense", "use_rerank": False}}
IDLE_PERCENT = 10


def exact_nearest(folder, queries, is_filtered):
    """The keys of the nearest chunks, for each query."""
    with closing(sqlite3.connect(folder / "catalog.db")) as db:
        in_group = db.execute("SELECT current_version_id FROM documents WHERE metadata ->> 'group' = ?", [GROUP])
        kept = {version_id for (version_id,) in in_group}
    keys, scores = [], []
    with closing(Reader(folder / "indexes" / "dense" / "1" / "vectors.db")) as reader:
        for page in reader.pages_after(0):
            if rows := [row for row in page if not is_filtered or row.version_id in kept]:
                keys += [(row.version_id, row.ordinal) for row in rows]
                scores.append(queries @ vectors_of(rows).T)
    return [{keys[place] for place in np.argpartition(-row, TOP)[:TOP]} for row in np.hstack(scores)]


async def recall(client, texts, condition, nearest):
    shares = []
    for text, wanted in zip(texts, nearest, strict=True):
        hits = (await client.search(text, pipeline="vectors", top_k=TOP, filter=condition)).hits
        shares.append(sum((hit.ref.version_id, hit.ref.ordinal) in wanted for hit in hits) / TOP)
    return fmean(shares)


async def median_seconds(systems, texts, condition):
    times = [[] for _ in systems]
    for text in texts:
        for system, taken in zip(systems, times, strict=True):
            seconds, found = await timed(system.client.search(text, pipeline="fast", top_k=TOP, filter=condition))
            assert len(found.hits) == TOP, found.warnings
            assert not found.partial, found.warnings
            taken.append(seconds)
            await asyncio.sleep(PAUSE_SECONDS)
    return map(median, times)


async def until_idle(system):
    """After a start, the vectors are grouped and the indexes are compared with the catalog."""
    busy = 100
    system.process.cpu_percent()
    while busy > IDLE_PERCENT:
        await asyncio.sleep(2)
        busy = system.process.cpu_percent()


async def main(scifact, folder):
    embedder = Embedder(ModelSettings())
    texts = [" ".join(question.text.split()) for question in read_beir(scifact).questions[:QUERIES]]
    queries, met, memory = await embedder.embed(texts), [], []
    folders = [folder.with_name(f"{folder.name}-{size}") for size in SIZES]
    for each, size in zip(folders, SIZES, strict=True):
        if not each.exists():
            build(each, real_documents(folder), size, ModelId(embedder.name, embedder.digest, embedder.dimensions))
    print(processor())
    async with served(folders[0], "up") as small, served(folders[1], "up") as large:

        async def sample_memory():
            while True:
                memory.append(large.resident_bytes())
                await asyncio.sleep(0.5)

        async with background(sample_memory()):
            settling, _ = await timed(until_idle(large))
            print(f"The larger is ready in {large.start_seconds:.0f} s, and idle {settling:.0f} s later.")
            await large.client.apply(json.dumps({"name": "vectors", "nodes": [DENSE]}))
            for name, condition in FILTERS.items():
                before, after = await median_seconds([small, large], texts, condition)
                print(f"{name}: {before * 1000:.1f} ms, and {after * 1000:.1f} ms")
                met.append(held("  times as long", after / before, at_most=2))
                nearest = await asyncio.to_thread(exact_nearest, folders[1], queries, bool(condition))
                met.append(
                    held(f"  recall@{TOP}", await recall(large.client, texts, condition, nearest), at_least=0.97)
                )
    return all([*met, held("peak memory in GB", max(memory) / 1e9, at_most=2)])


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())))
