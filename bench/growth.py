"""How `fast` grows from 10,000 to 100,000 chunks, and what the vector index loses against exact search.

Usage: python -m bench.growth SCIFACT FOLDER, where FOLDER is the data folder that against_haystack.py left.
Its documents are repeated with noise on their vectors, and written straight into the catalog and the indexes.
"""

import asyncio
import json
import sqlite3
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import fmean, median

import numpy as np
from sqlalchemy import insert, select

from bench.processes import held, served, timed
from citebus.catalog import Catalog, audit, connections, generations, tables, versions
from citebus.evaluation.beir import read_beir
from citebus.models.encoders import Embedder
from citebus.runtime.datafiles import private_folder
from citebus.services.dense.index import VectorIndex
from citebus.services.dense.vectors import ModelId
from citebus.services.sparse.index import KeywordIndex
from citebus.settings import ModelSettings, Settings

SIZES, QUERIES, TOP, NOISE, GROUPS = (10_000, 100_000), 150, 10, 0.02, 100
FILTERS = {"no filter": "", "a filter that keeps 1%": "group == 7"}
# The dense leg of `fast` alone, since the keyword leg is exact.
DENSE = {"id": "search", "tool": "search", "settings": {"mode": "dense", "use_rerank": False}}


def real_documents(folder):
    """The title, the chunks and their vectors of each."""
    with closing(sqlite3.connect(folder / "indexes" / "dense" / "1" / "vectors.db")) as db:
        vectors = {(row[0], row[1]): row[2] for row in db.execute("SELECT version_id, ordinal, vector FROM vectors")}
    with closing(Catalog(Settings(data_dir=folder))) as catalog, catalog.transaction() as db:
        titles, chunks = dict(db.execute(select(*tables.versions.c["id", "title"])).all()), defaultdict(list)
        for row in db.execute(select(tables.chunks).order_by(tables.chunks.c.ordinal)):
            chunks[row.version_id].append(row._asdict())
    return [
        (titles[version], rows, np.array([np.frombuffer(vectors[version, row["ordinal"]], "<f2") for row in rows]))
        for version, rows in chunks.items()
    ]


def build(data_dir, real, size, model):
    """Gives the key of each chunk, its vector and its group."""
    chance, written, keys, exact = np.random.default_rng(0), [], [], []
    with closing(Catalog(Settings(data_dir=data_dir))) as catalog:
        catalog.migrate()
        with catalog.transaction() as db:
            connections.make(db, audit.SYSTEM, connections.by_default("default"))
            generations.start_first(db)
            owner = {"connection_id": connections.id_of(db, "default"), "origin": "", "updated_at": 0}
            for number, (title, chunks, vectors) in enumerate(cycle(real)):
                if len(keys) >= size:
                    break
                name, version, group = tables.new_id(), tables.new_id(), int(chance.integers(GROUPS))
                labels = {"name": str(number), "metadata": {"group": group}, "metadata_revision": 1}
                current = {"current_version_id": version, "latest_version_id": version}
                db.execute(insert(tables.documents), {"id": name, **owner, **labels, **current})
                facts = {"document_id": name, "job_id": "", "sha256": "", "size": 1, "title": title}
                db.execute(insert(tables.versions), {"id": version, **facts})
                db.execute(insert(tables.chunks), [chunk | {"version_id": version} for chunk in chunks])
                noisy = vectors + chance.normal(0, NOISE, vectors.shape).astype(np.float32)
                exact.append(noisy / np.linalg.norm(noisy, axis=1, keepdims=True))
                keys += [(version, chunk["ordinal"], group) for chunk in chunks]
                written.append(versions.index_write(db, version, 0, len(chunks)))
    with closing(VectorIndex(private_folder(data_dir / "indexes" / "dense" / "1"), model)) as index:
        for request, vectors in zip(written, exact, strict=True):
            index.write(request, vectors)
    with closing(KeywordIndex(private_folder(data_dir / "indexes" / "sparse" / "1"))) as index:
        for start in range(0, len(written), 32):
            index.write(*written[start : start + 32])
    return keys, np.vstack(exact)


async def recall(client, queries, condition, keys, vectors):
    allowed, shares = np.flatnonzero([not condition or group == 7 for *_, group in keys]), []
    for text, near in zip(queries, np.array(list(queries.values())) @ vectors[allowed].T, strict=True):
        hits = (await client.search(text, pipeline="vectors", top_k=TOP, filter=condition)).hits
        nearest = {keys[place][:2] for place in allowed[np.argsort(-near)[:TOP]]}
        shares.append(sum((hit.ref.version_id, hit.ref.ordinal) in nearest for hit in hits) / TOP)
    return fmean(shares)


async def main(scifact, folder):
    embedder, real = Embedder(ModelSettings()), real_documents(folder)
    texts = [" ".join(question.text.split()) for question in read_beir(scifact).questions[:QUERIES]]
    queries, met = dict(zip(texts, await embedder.embed(texts), strict=True)), []
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in SIZES]
        model = ModelId(embedder.name, embedder.digest, embedder.dimensions)
        _, large = (build(each, real, size, model) for each, size in zip(folders, SIZES, strict=True))
        async with served(folders[0], "up") as small_system, served(folders[1], "up") as large_system:
            await large_system.client.apply(json.dumps({"name": "vectors", "nodes": [DENSE]}))
            for name, condition in FILTERS.items():
                times = {SIZES[0]: [], SIZES[1]: []}
                for text in queries:
                    for system, taken in zip((small_system, large_system), times.values(), strict=True):
                        taken.append((await timed(system.client.search(text, pipeline="fast", filter=condition)))[0])
                        await asyncio.sleep(0.01)
                before, after = map(median, times.values())
                print(f"{name}: {before * 1000:.1f} ms, and {after * 1000:.1f} ms")
                met.append(held("  times as long", after / before, at_most=3))
                found = await recall(large_system.client, queries, condition, *large)
                met.append(held(f"  recall@{TOP}", found, at_least=0.98))
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]).absolute())))
