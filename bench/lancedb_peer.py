"""LanceDB as a peer: its hybrid search, with the embedder on ONNX Runtime in fp32. It has its own environment."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ |= {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "LANCEDB_LOG": "error",
    "LANCE_LOG": "error",
}

import lancedb
import numpy as np
import onnxruntime
from lancedb.index import FTS
from peer_requests import answer
from tokenizers import Tokenizer

DOCUMENTS = 10


class Peer:
    def __init__(self, embedding, folder):
        # In another process, so that none of PyTorch is in the one that is timed.
        exporting = sys.executable, Path(__file__).with_name("onnx_export.py"), embedding, folder
        subprocess.run(exporting, check=True, stdout=sys.stderr)
        options = onnxruntime.SessionOptions()
        # Threads that spin after the embedding would take a core from LanceDB's search.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.database = lancedb.connect(folder / "lancedb")

    def load(self, path):
        self.table = self.database.create_table("abstracts", json.loads(Path(path).read_text()))
        self.table.create_index("text", config=FTS())

    def lancedb(self, query):
        [[tokens]] = self.session.run(None, {"ids": np.array([self.tokenizer.encode(query).ids])})
        vector = tokens.mean(axis=0)
        search = self.table.search(query_type="hybrid").vector(vector / np.linalg.norm(vector)).text(query)
        return [row["id"] for row in search.select(["id", "text"]).limit(DOCUMENTS).to_list()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        answer(Peer(sys.argv[1], Path(scratch)), "lancedb", "onnxruntime")
