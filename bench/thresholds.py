"""What each threshold would cost and gain with the default models, on training splits only.

Usage: python bench/thresholds.py DATA, a folder that holds scifact/ and cuad/.
"""

import asyncio
import csv
import gzip
import json
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import mean

from citebus import AsyncClient
from citebus.bus import MemoryTransport
from citebus.client.channel import read_admin_key
from citebus.settings import Settings
from citebus.system.embedded import started
from citebus.system.services import service_names

THRESHOLDS = {"dense": (0.1, 0.2, 0.35, 0.5), "rerank": (-10, -8, -5, 0)}
CLAIMS, CONTRACTS = 300, 15


def scifact(folder):
    """Each case is a document, a question that it answers, and the answer's quotes; none means anywhere in it."""
    corpus, queries = (
        {row["_id"]: row for row in map(json.loads, (folder / name).read_text().splitlines())}
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    with (folder / "qrels" / "train.tsv").open() as file:
        for row in islice(csv.DictReader(file, delimiter="\t"), CLAIMS):
            paper = corpus[row["corpus-id"]]
            yield f"{paper['_id']}.md", f"# {paper['title']}\n\n{paper['text']}", queries[row["query-id"]]["text"], []


def cuad(folder):
    with gzip.open(folder / "train.jsonl.gz", "rt") as file:
        for number, contract in enumerate(map(json.loads, islice(file, CONTRACTS))):
            for kind, clause in contract["clauses"].items():
                if clause["quotes"]:
                    yield f"{number}.txt", contract["text"], f"What does it say about {kind.lower()}?", clause["quotes"]


async def measure(client, folder, cases, strangers):
    """The best scores of the answering passages, and of the same documents for the other corpus's questions."""
    answering, unrelated = [], []
    for number, (name, text, question, quotes) in enumerate(cases):
        (folder / name).write_text(text)
        await client.ingest(folder / name)
        starts = [" ".join(quote.split())[:40] for quote in quotes] or [""]
        hits = (await client.search(question, documents=[name], top_k=20)).hits
        if right := [hit for hit in hits if any(start in " ".join(hit.text.split()) for start in starts)]:
            answering.append(best(right))
        stranger = strangers[number % len(strangers)][2]
        unrelated.append(best((await client.search(stranger, documents=[name], top_k=20)).hits))
    return answering, unrelated


def best(hits):
    return {score: max(hit.scores.get(score, -99) for hit in hits) for score in THRESHOLDS}


async def main(data):
    papers, contracts = list(scifact(data / "scifact")), list(cuad(data / "cuad"))
    with tempfile.TemporaryDirectory() as name:
        settings = Settings(data_dir=Path(name, "data"), grpc_port=0, http_port=0)
        async with (
            started(settings, MemoryTransport(), service_names()) as gateway,
            AsyncClient(gateway.address, read_admin_key(settings.data_dir)) as client,
        ):
            for corpus, cases, strangers in ("SciFact", papers, contracts), ("CUAD", contracts, papers):
                answering, unrelated = await measure(client, Path(name), cases, strangers)
                report(corpus, answering, unrelated)


def report(corpus, answering, unrelated):
    print(f"{corpus}: {len(answering)} answers among the best 20, {len(unrelated)} unrelated questions")
    for score, thresholds in THRESHOLDS.items():
        for threshold in thresholds:
            lost, emptied = (mean(each[score] < threshold for each in found) for found in (answering, unrelated))
            print(f"  {score} {threshold:5}: loses {lost:6.1%} of the answers, empties {emptied:6.1%} of the unrelated")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
