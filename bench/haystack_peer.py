"""Haystack as a peer, as its own guide to hybrid retrieval builds it. It has its own environment."""

import json
import os
import resource
import sys
from pathlib import Path

os.environ |= {"HAYSTACK_TELEMETRY_ENABLED": "false", "HF_HUB_DISABLE_TELEMETRY": "1"}

from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.components.writers import DocumentWriter
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders import sentence_transformers as embedders
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
from peer_requests import answer

POOL = 20


class Peer:
    def __init__(self, embedding, reranking):
        self.store = store = InMemoryDocumentStore(return_embedding=False)
        options = {"model": embedding, "progress_bar": False, "normalize_embeddings": True}
        self.indexing = Pipeline()
        self.indexing.add_component("embedder", embedders.SentenceTransformersDocumentEmbedder(**options))
        self.indexing.add_component("writer", DocumentWriter(store))
        self.indexing.connect("embedder", "writer")
        self.searching = {"hybrid": Pipeline(), "reranked": Pipeline()}
        for pipeline in self.searching.values():
            pipeline.add_component("embedder", embedders.SentenceTransformersTextEmbedder(**options))
            pipeline.add_component("dense", InMemoryEmbeddingRetriever(store, top_k=POOL))
            pipeline.add_component("sparse", InMemoryBM25Retriever(store, top_k=POOL))
            pipeline.add_component("joiner", DocumentJoiner("reciprocal_rank_fusion", top_k=POOL))
            pipeline.connect("embedder.embedding", "dense.query_embedding")
            pipeline.connect("dense", "joiner")
            pipeline.connect("sparse", "joiner")
        self.searching["reranked"].add_component("ranker", SentenceTransformersSimilarityRanker(model=reranking))
        self.searching["reranked"].connect("joiner", "ranker")
        for pipeline in self.indexing, *self.searching.values():
            pipeline.warm_up()

    def ingest(self, texts):
        documents = [Document(id=id, content=text) for id, text in texts.items()]
        done = self.indexing.run({"embedder": {"documents": documents}}, include_outputs_from={"embedder"})
        self.embedded = done["embedder"]["documents"]

    def save(self, path):
        rows = [{"id": each.id, "text": each.content, "vector": each.embedding} for each in self.embedded]
        Path(path).write_text(json.dumps(rows))

    def load(self, path):
        rows = json.loads(Path(path).read_text())
        self.store.write_documents(
            [Document(id=row["id"], content=row["text"], embedding=row["vector"]) for row in rows]
        )

    def hybrid(self, query):
        found = self.searching["hybrid"].run({"embedder": {"text": query}, "sparse": {"query": query}})
        return [document.id for document in found["joiner"]["documents"]]

    def reranked(self, query):
        inputs = {"embedder": {"text": query}, "sparse": {"query": query}, "ranker": {"query": query}}
        return [document.id for document in self.searching["reranked"].run(inputs)["ranker"]["documents"]]

    def peak_bytes(self, _):
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


if __name__ == "__main__":
    answer(Peer(*sys.argv[1:]), "haystack-ai", "sentence-transformers", "torch")
