"""Citebus's encoder with nothing around it, as a peer. It embeds the chunks that ingestion would give it."""

import asyncio
import json
from io import BytesIO

from peer_requests import answer

from citebus.models.encoders import Embedder
from citebus.services.ingest.options import Options, options_from
from citebus.services.ingest.parser import read
from citebus.services.ingest.service import load_chunker
from citebus.settings import Settings
from citebus.text.passages import labelled
from citebus.v1.endpoints_pb2 import PRIORITY_BULK


class Peer:
    def __init__(self):
        self.settings = Settings()
        self.embedder = Embedder(self.settings.models)
        self.texts = []

    def prepare(self, records):
        chunker, options = load_chunker(self.settings), Options(**options_from(self.settings), report=print)
        for name, record in records.items():
            title, chunks = chunker.chunk(name, read(name, BytesIO(json.dumps(record).encode()), options))
            self.texts += [labelled(title, chunk.section, chunk.text) for chunk in chunks]

    def embed(self, _):
        asyncio.run(self.embedder.embed(self.texts, PRIORITY_BULK))


if __name__ == "__main__":
    answer(Peer(), "onnxruntime")
