"""Times the tuned encoder against sentence-transformers, on the same texts in the same run."""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from citebus.models.encoders import CrossEncoder, Embedder
from citebus.settings import ModelSettings

TARGETS = {"embed": 1.8, "rerank": 2.3}
ROUNDS = 5
POOL = 20


def read(path, count):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="a BEIR folder")
    parser.add_argument("--peer-python", required=True, help="a Python that has sentence-transformers")
    arguments = parser.parse_args()
    texts = [f"{row['title']} {row['text']}" for row in read(arguments.scifact / "corpus.jsonl", 128)]
    queries = [row["text"] for row in read(arguments.scifact / "queries.jsonl", 3)]
    pools = [(query, texts[n * POOL : (n + 1) * POOL]) for n, query in enumerate(queries)]

    settings = ModelSettings()
    embedder, cross_encoder = Embedder(settings), CrossEncoder(settings)

    async def rerank():
        for query, pool in pools:
            await cross_encoder.score(query, pool)

    ours = {"embed": lambda: embedder.embed(texts), "rerank": rerank}
    command = [arguments.peer_python, Path(__file__).with_name("encoders_peer.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def tell(message):
            print(json.dumps(message), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        print(tell({"models": [settings.embedding, settings.reranking], "texts": texts, "pools": pools}))
        missed = False
        for task, target in TARGETS.items():
            # The two sides take turns, so both meet the same noise. The first round only warms them up.
            rounds = [(tell(task), await timed(ours[task]())) for _ in range(ROUNDS + 1)][1:]
            theirs = {size: statistics.median(times[size] for times, _ in rounds) for size in rounds[0][0]}
            seconds = statistics.median(seconds for _, seconds in rounds)
            print(f"{task}: Citebus {seconds:.2f} s")
            for size, their_seconds in theirs.items():
                ratio = their_seconds / seconds
                print(f"  sentence-transformers, batches of {size}: {their_seconds:.2f} s, {ratio:.2f} times as long")
            missed |= theirs["32"] / seconds < target
            print(f"  target against its default of 32: {target}")
    sys.exit(missed)


if __name__ == "__main__":
    asyncio.run(main())
