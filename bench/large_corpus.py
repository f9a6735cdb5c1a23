"""Makes a large data folder: SciFact's documents are repeated with noise on their vectors, and written straight
into the catalog and the indexes.
"""

import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice

import numpy as np
from sqlalchemy import insert, select

from citebus.catalog import Catalog, audit, connections, generations, tables
from citebus.formats import metadata
from citebus.indexes.labels import Labels
from citebus.runtime.datafiles import private_folder
from citebus.services.dense.stored import Writer
from citebus.services.sparse import keywords
from citebus.services.sparse.index import KeywordIndex
from citebus.settings import Settings
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexWrite

NOISE, GROUPS, DOCUMENTS_AT_ONCE = 0.02, 100, 3000


@dataclass
class Real:
    title: str
    chunks: list[dict]
    vectors: np.ndarray


def real_documents(folder):
    with closing(sqlite3.connect(folder / "indexes" / "dense" / "1" / "vectors.db")) as db:
        vectors = {(row[0], row[1]): row[2] for row in db.execute("SELECT version_id, ordinal, vector FROM vectors")}
    with closing(Catalog(Settings(data_dir=folder))) as catalog, catalog.transaction() as db:
        titles, chunks = dict(db.execute(select(*tables.versions.c["id", "title"])).all()), defaultdict(list)
        for row in db.execute(select(tables.chunks).order_by(tables.chunks.c.ordinal)):
            chunks[row.version_id].append(row._asdict())
    return [
        Real(titles[version], rows, np.array([np.frombuffer(vectors[version, row["ordinal"]], "<f2") for row in rows]))
        for version, rows in chunks.items()
    ]


def build(data_dir, real, size, model):
    """Each document is labelled with one of a hundred groups."""
    # The same texts come again and again, and splitting them into words would take most of the time.
    keywords.text_words = cache(keywords.text_words)
    chance, documents, written = np.random.default_rng(0), cycle(real), 0
    dense, sparse = (private_folder(data_dir / "indexes" / name / "1") for name in ("dense", "sparse"))
    with (
        closing(Catalog(Settings(data_dir=data_dir))) as catalog,
        closing(Writer(dense / "vectors.db", model)) as vectors,
        closing(KeywordIndex(sparse)) as words,
    ):
        catalog.migrate()
        with catalog.transaction() as db:
            connection_id = connections.make(db, audit.SYSTEM, connections.by_default("default"))
            generations.start_first(db)
        labels = Labels(dense)
        while written < size:
            batch = list(islice(documents, min(DOCUMENTS_AT_ONCE, (size - written) // 4 + 1)))
            writes = [_write_of(each, connection_id, int(chance.integers(GROUPS))) for each in batch]
            with catalog.transaction() as db:
                _store(db, batch, writes)
            exact = np.vstack([each.vectors for each in batch])
            noisy = exact + chance.normal(0, NOISE, exact.shape).astype(np.float32)
            labels.put({write.version_id: write.labels for write in writes})
            vectors.add(writes, noisy / np.linalg.norm(noisy, axis=1, keepdims=True))
            words.write(*writes)
            written += len(noisy)


def _write_of(document, connection_id, group):
    return IndexWrite(
        connection_id=connection_id,
        document_id=tables.new_id(),
        version_id=tables.new_id(),
        title=document.title,
        labels=IndexLabels(metadata=metadata.pack({"group": group}), revision=1),
        entries=[
            IndexEntry(ordinal=row["ordinal"], section=row["section"], text=row["text"]) for row in document.chunks
        ],
    )


def _store(db, batch, writes):
    documents, versions, chunks = [], [], []
    for document, write in zip(batch, writes, strict=True):
        owner = {"id": write.document_id, "connection_id": write.connection_id, "origin": "", "updated_at": 0}
        labels = {"name": write.document_id, "metadata": metadata.unpack(write.labels.metadata), "metadata_revision": 1}
        documents.append(owner | labels | dict.fromkeys(["current_version_id", "latest_version_id"], write.version_id))
        facts = {"job_id": "", "sha256": "", "size": 1, "title": write.title, "chunk_count": len(write.entries)}
        versions.append({"id": write.version_id, "document_id": write.document_id, **facts})
        chunks += [chunk | {"version_id": write.version_id} for chunk in document.chunks]
    db.execute(insert(tables.documents), documents)
    db.execute(insert(tables.versions), versions)
    db.execute(insert(tables.chunks), chunks)
