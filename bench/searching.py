"""Has several searches take turns on each of SciFact's claims, and scores them."""

import asyncio
from collections import defaultdict
from statistics import fmean, median

from bench.processes import timed
from citebus.evaluation.scoring import score
from citebus.evaluation.searching import WARM_UPS

# Enough passages for ten documents.
HITS = 30
# Threads spin for a moment after their work, and a run is stored after its reply. Neither may slow the next turn.
PAUSE_SECONDS = 0.12


def search_of(system, pipeline):
    """Gives a search. Each kind gives its seconds, and the ids of the abstracts that it found."""

    async def search(text):
        seconds, found = await timed(system.client.search(text, pipeline=pipeline, top_k=HITS))
        assert not found.partial, found.warnings
        return seconds, [hit.document.rpartition("#")[2] for hit in found.hits]

    return search


async def compare(searches, questions):
    """Gives the median seconds and the nDCG@10 of each, by name."""
    times, rankings = defaultdict(list), defaultdict(dict)
    for search in searches.values():
        for text in WARM_UPS:
            await search(text)
    for question in questions:
        for name, search in searches.items():
            seconds, rankings[name][question.id] = await search(question.text)
            times[name].append(seconds)
            await asyncio.sleep(PAUSE_SECONDS)
    seconds, ndcg = {}, {}
    for name in searches:
        scores = {measure: fmean(values) for measure, values in score(questions, rankings[name]).items()}
        seconds[name], ndcg[name] = median(times[name]), scores["ndcg_at_10"]
        quality = ", ".join(f"{measure} {value:.4f}" for measure, value in scores.items())
        print(f"{name:20} {seconds[name] * 1000:7.1f} ms, {quality} ({len(questions)} claims)", flush=True)
    return seconds, ndcg
