"""Citebus and Haystack on SciFact's test split, with the same two models, taking turns on the same cores.

It leaves the ingested corpus in FOLDER, for overhead.py and growth.py.
"""

import argparse
import asyncio
import json
import os
import sys
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import fmean, median
from subprocess import PIPE

from bench.processes import held, served, timed
from citebus.evaluation.beir import read_beir
from citebus.evaluation.scoring import p_value, score
from citebus.evaluation.searching import WARM_UPS
from citebus.models.files import ModelFiles
from citebus.runtime.tasks import background
from citebus.settings import ModelSettings

MODELS = ModelSettings()
OURS, THEIRS = ("fast", "balanced", "thorough"), ("hybrid", "reranked")
# Enough passages for ten documents.
HITS = 30
STARTS = 3


@asynccontextmanager
async def haystack(python):
    """Yields a function that gives the seconds and the result of a task, and the versions."""
    command = python, Path(__file__).with_name("haystack_peer.py"), MODELS.embedding, MODELS.reranking
    peer = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)

    async def ask(task, argument=None):
        peer.stdin.write(json.dumps([task, argument]).encode() + b"\n")
        return json.loads(await peer.stdout.readline())

    try:
        yield ask, json.loads(await peer.stdout.readline())
    finally:
        peer.stdin.close()
        await peer.wait()


async def ingest(client, ask, beir):
    """Haystack embeds each abstract up to the model's window. Citebus embeds all of it, and its title counts once."""
    texts = {record.id: f"{record.title} {record.text}" for record in beir.documents()}
    model = ModelFiles(MODELS.embedding)
    lengths = [len(tokens) for tokens in model.tokenizer(None).encode_batch(list(texts.values()))]
    sides = {
        "Citebus": ((await timed(client.ingest(beir.corpus)))[0], sum(lengths)),
        "Haystack": ((await ask("ingest", texts))[0], sum(min(each, model.embedding_window) for each in lengths)),
    }
    for name, (seconds, tokens) in sides.items():
        print(f"{name} ingested {len(texts):,} documents, {tokens:,} tokens, in {seconds:.0f} s")
    ours, theirs = (tokens / seconds for seconds, tokens in sides.values())
    return [held("ingestion, times as many tokens a second", ours / theirs, at_least=1.8)]


async def search(client, ask, questions):
    async def run(name, text):
        if name in THEIRS:
            return await ask(name, text)
        seconds, found = await timed(client.search(text, pipeline=name, top_k=HITS))
        assert not found.partial, found.warnings
        return seconds, [hit.document.rpartition("#")[2] for hit in found.hits]

    times, rankings = defaultdict(list), defaultdict(dict)
    for name in *OURS, *THEIRS:
        for text in WARM_UPS:
            await run(name, text)
    for question in questions:
        for name in *OURS, *THEIRS:
            seconds, rankings[name][question.id] = await run(name, question.text)
            times[name].append(seconds)
        # PyTorch's threads spin for a moment after their work.
        await asyncio.sleep(0.05)
    scores = {name: score(questions, ranking) for name, ranking in rankings.items()}
    ndcg, seconds = {name: fmean(scores[name]["ndcg_at_10"]) for name in scores}, {n: median(times[n]) for n in times}
    for name, each in scores.items():
        quality = ", ".join(f"{measure} {fmean(values):.3f}" for measure, values in each.items())
        print(f"{name:9} {seconds[name] * 1000:6.0f} ms, {quality}")
    print(f"balanced against reranked: p = {p_value(*(scores[n]['ndcg_at_10'] for n in ('balanced', 'reranked'))):.4f}")
    return [
        held("nDCG@10 of fast", ndcg["fast"], at_least=0.71),
        held("nDCG@10 of balanced", ndcg["balanced"], at_least=max(0.735, ndcg["reranked"])),
        held("fast, times as fast as hybrid", seconds["hybrid"] / seconds["fast"], at_least=8),
        held("balanced, times as fast as reranked", seconds["reranked"] / seconds["balanced"], at_least=8),
    ]


async def start_up(folder, python):
    """Citebus opens the ingested corpus, while Haystack's store starts empty."""
    ours, theirs, clock = [], [], asyncio.get_running_loop().time
    for _ in range(STARTS):
        async with served(folder, "up") as system:
            ours.append(system.start_seconds)
        start = clock()
        async with haystack(python):
            theirs.append(clock() - start)
    print(f"ready in {median(ours):.1f} s against {median(theirs):.1f} s")
    return [held("start-up, share of Haystack's", median(ours) / median(theirs), at_most=1 / 3)]


async def main(scifact, folder, python):
    beir, samples = read_beir(scifact), []
    async with served(folder, "up") as system, haystack(python) as (ask, versions):

        async def sample():
            while True:
                samples.append(system.resident_bytes())
                await asyncio.sleep(0.5)

        print(versions)
        async with background(sample()):
            met = await ingest(system.client, ask, beir) + await search(system.client, ask, beir.questions)
        ours, (_, theirs) = max(samples), await ask("peak_bytes")
    print(f"peak memory {ours / 2**20:,.0f} MiB against {theirs / 2**20:,.0f} MiB")
    met.append(held("peak memory, share of Haystack's", ours / theirs, at_most=0.5))
    return all(met + await start_up(folder, python))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="a BEIR folder")
    parser.add_argument("folder", type=Path, help="a data folder to make")
    parser.add_argument("--peer-python", required=True, help="a Python that has peer-requirements.txt")
    given = parser.parse_args()
    # Both sides start from compiled code, as an installed package does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if given.folder.exists():
        parser.error(f"{given.folder} exists, and ingesting into it would skip what it holds.")
    sys.exit(not asyncio.run(main(given.scifact, given.folder.absolute(), given.peer_python)))
