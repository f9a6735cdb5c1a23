"""The sentence-transformers side of encoders.py. It runs in an environment of its own."""

import json
import os
import sys
import time

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import sentence_transformers
import torch

BATCH_SIZES = 32, 4


def main():
    work = json.loads(sys.stdin.readline())
    embedder = sentence_transformers.SentenceTransformer(work["models"][0], device="cpu")
    cross_encoder = sentence_transformers.CrossEncoder(work["models"][1], device="cpu")
    versions = f"sentence-transformers {sentence_transformers.__version__}, PyTorch {torch.__version__}"
    print(json.dumps(f"{versions}, {torch.get_num_threads()} threads"), flush=True)

    def timed(task, size):
        start = time.perf_counter()
        if task == "embed":
            embedder.encode(work["texts"], batch_size=size)
        else:
            for query, pool in work["pools"]:
                cross_encoder.predict([(query, text) for text in pool], batch_size=size)
        return time.perf_counter() - start

    for line in sys.stdin:
        print(json.dumps({size: timed(json.loads(line), size) for size in BATCH_SIZES}), flush=True)


if __name__ == "__main__":
    main()
