"""Compares ways to search vectors in one process: time, recall and memory, side by side on one core."""

import argparse
import asyncio
import json
import statistics
import time
from itertools import islice
from pathlib import Path

import faiss
import numpy as np

from citebus.models.encoders import Embedder
from citebus.services.dense.index import RESCORED_EXTRA, scanner
from citebus.settings import ModelSettings

VECTORS, REAL, QUERIES, TOP = 100_000, 4000, 50, 10


async def embedded(path, field, count):
    with path.open(encoding="utf-8") as lines:
        texts = [json.loads(line)[field] for line in islice(lines, count)]
    return await Embedder(ModelSettings()).embed(texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path, help="a BEIR folder")
    folder = parser.parse_args().scifact
    real = asyncio.run(embedded(folder / "corpus.jsonl", "title", REAL))
    queries = asyncio.run(embedded(folder / "queries.jsonl", "text", QUERIES))
    vectors = np.tile(real, (VECTORS // REAL, 1))
    vectors += np.random.default_rng(0).normal(0, 0.02, vectors.shape).astype(np.float32)
    faiss.normalize_L2(vectors)
    faiss.omp_set_num_threads(1)
    exact = [set(np.argsort(-(vectors @ query))[:TOP]) for query in queries]

    size = vectors.shape[1]
    graph = faiss.IndexHNSWFlat(size, 16, faiss.METRIC_INNER_PRODUCT)
    graph.hnsw.efSearch = 128
    indexes = {
        "exact scan, float32": faiss.IndexIDMap(faiss.IndexFlatIP(size)),
        "8-bit scan, rescored (Citebus)": scanner(size),
        "HNSW graph": faiss.IndexIDMap(graph),
    }
    for name, index in indexes.items():
        start = time.perf_counter()
        index.add_with_ids(vectors, np.arange(VECTORS))
        loading, times, recalls = time.perf_counter() - start, [], []
        for query, truth in zip(queries, exact, strict=True):
            start = time.perf_counter()
            near = index.search(query[None], TOP + RESCORED_EXTRA)[1][0]
            best = near[np.argsort(-(vectors[near] @ query))[:TOP]]
            times.append(time.perf_counter() - start)
            recalls.append(len(truth.intersection(best)) / TOP)
        print(
            f"{name:32} {statistics.median(times) * 1000:5.1f} ms a query, "
            f"recall@{TOP} {statistics.mean(recalls):.3f}, "
            f"{faiss.serialize_index(index).nbytes / 1e6:4.0f} MB, built in {loading:.1f} s"
        )


if __name__ == "__main__":
    main()
