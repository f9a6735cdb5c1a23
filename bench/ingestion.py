"""Ingests SciFact, beside Citebus's encoder alone and beside Haystack with the same embedder.

The three take turns of a few seconds on the same cores, while the others are frozen, so a machine whose speed drifts
treats them alike. It leaves the corpus in FOLDER, for the benchmarks that search.
"""

import argparse
import asyncio
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bench.processes import held, peer, processor, served
from citebus.evaluation.beir import read_beir
from citebus.models.files import ModelFiles
from citebus.settings import ModelSettings

MODELS = ModelSettings()
# The other two get one abstract in so many, and turns that are shorter by as much.
ONE_IN = 4
TURN_SECONDS = 2


def haystack_in(python):
    return peer(python, "haystack_peer.py", MODELS.embedding, MODELS.reranking)


class Side:
    def __init__(self, pid, work, tokens, turn_seconds=TURN_SECONDS):
        self.process, self.tokens, self.turn_seconds = psutil.Process(pid), tokens, turn_seconds
        self.seconds = 0
        self.send(psutil.Process.suspend)
        self.work = asyncio.create_task(work)

    def send(self, signal):
        for each in self.process, *self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                signal(each)

    async def take_turn(self):
        self.send(psutil.Process.resume)
        start = time.perf_counter()
        await asyncio.wait([self.work], timeout=self.turn_seconds)
        self.seconds += time.perf_counter() - start
        self.send(psutil.Process.suspend)

    @property
    def rate(self):
        return self.tokens / self.seconds


async def take_turns(sides, system):
    """Gives the peak of Citebus's memory."""
    peak = 0
    try:
        while waiting := [side for side in sides if not side.work.done()]:
            for side in waiting:
                await side.take_turn()
            peak = max(peak, system.resident_bytes())
    finally:
        for side in sides:
            side.send(psutil.Process.resume)
    await asyncio.gather(*(side.work for side in sides))
    return peak


async def main(scifact, folder, python):
    beir, model = read_beir(scifact), ModelFiles(MODELS.embedding)
    records = list(beir.documents())
    texts = {record.id: f"{record.title} {record.text}" for record in records}
    lengths = [len(tokens) for tokens in model.tokenizer(None).encode_batch(list(texts.values()))]
    sample = {f"{beir.corpus.name}#{each.id}": {"title": each.title, "text": each.text} for each in records[::ONE_IN]}
    async with (
        served(folder, "up") as system,
        peer(sys.executable, "encoder_alone.py") as encoder,
        haystack_in(python) as haystack,
    ):
        print(processor(), haystack.versions)
        await encoder.ask("prepare", sample)
        ours = Side(system.process.pid, system.client.ingest(beir.corpus), sum(lengths))
        alone = Side(encoder.process.pid, encoder.ask("embed"), sum(lengths[::ONE_IN]), TURN_SECONDS / ONE_IN)
        # Haystack embeds each abstract only up to the model's window.
        clipped = sum(min(each, model.embedding_window) for each in lengths[::ONE_IN])
        ingesting = haystack.ask("ingest", dict(list(texts.items())[::ONE_IN]))
        theirs = Side(haystack.process.pid, ingesting, clipped, TURN_SECONDS / ONE_IN)
        our_peak = await take_turns([ours, alone, theirs], system)
        _, their_peak = await haystack.ask("peak_bytes")
    for name, side in {"Citebus": ours, "The encoder alone": alone, "Haystack": theirs}.items():
        print(f"{name}: {side.tokens:,} tokens in {side.seconds:.0f} s")
    print(f"peak memory {our_peak / 2**20:,.0f} MiB against {their_peak / 2**20:,.0f} MiB")
    return all(
        [
            held("share of the encoder's tokens a second", ours.rate / alone.rate, at_least=0.9),
            held("times Haystack's tokens a second", ours.rate / theirs.rate, at_least=1),
            held("peak memory, share of Haystack's", our_peak / their_peak, at_most=0.5),
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="a BEIR folder")
    parser.add_argument("folder", type=Path, help="a data folder to make")
    parser.add_argument("--peer-python", required=True, help="a Python that has peer-requirements.txt")
    given = parser.parse_args()
    if given.folder.exists():
        parser.error(f"{given.folder} exists, and ingesting into it would skip what it holds.")
    sys.exit(not asyncio.run(main(given.scifact, given.folder.absolute(), given.peer_python)))
