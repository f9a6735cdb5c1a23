"""Records what sentence-transformers gives for a few texts, for tests/models/test_encoders.py.

Run it with a Python that has sentence-transformers; it does not import Citebus.
"""

import json
import os
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import sentence_transformers

EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
RERANKING = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERIES = ["How much notice ends the contract?", "Which law applies?", "What do bees collect?"]
TEXTS = [
    "Either party may end this agreement on ninety (90) days' written notice.",
    "This agreement is governed by the laws of Scotland.",
    "Invoices fall due thirty days after receipt, and late sums bear interest at 4% a year.",
    "Honey bees gather nectar and pollen from flowers within a few kilometres of the hive.",
    "Die Kündigungsfrist beträgt drei Monate. 合同自签字之日起生效。 🐝",
    "ok",
    "\u200b",
    # Longer than either model reads, so both sides must cut it alike.
    " ".join(f"Clause {n} says that the supplier keeps record {n} for {n % 9 + 1} years." for n in range(60)),
]


def main() -> None:
    vectors = sentence_transformers.SentenceTransformer(EMBEDDING, device="cpu").encode(TEXTS)
    cross_encoder = sentence_transformers.CrossEncoder(RERANKING, device="cpu")
    reference = {
        "recorded_with": f"sentence-transformers {sentence_transformers.__version__}",
        "embedding": EMBEDDING,
        "reranking": RERANKING,
        "texts": TEXTS,
        "vectors": [[round(float(value), 5) for value in vector] for vector in vectors],
        "logits": {
            query: [round(float(logit), 4) for logit in cross_encoder.predict([(query, text) for text in TEXTS])]
            for query in QUERIES
        },
    }
    (Path(__file__).parents[1] / "tests/models/reference.json").write_text(json.dumps(reference) + "\n")


if __name__ == "__main__":
    main()
