"""Records what sentence-transformers and transformers give for a few texts, for tests/models/test_encoders.py.

Run it with a Python that has sentence-transformers; it does not import Citebus.
"""

import json
import os
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import sentence_transformers
import torch
import transformers

EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
RERANKING = "cross-encoder/ms-marco-MiniLM-L6-v2"
READING = "deepset/tinyroberta-squad2"
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
STATEMENTS = ["Scottish law applies.", "Nobody may end this agreement.", "Bees gather pollen."]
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


def reading(model: torch.nn.Module, tokenizer: transformers.PreTrainedTokenizerBase, question: str, text: str) -> dict:
    """The likeliest span of the text, and its logit less that of "no answer"."""
    tokens = tokenizer(question, text, truncation=True, return_offsets_mapping=True, return_tensors="pt")
    offsets = tokens.pop("offset_mapping")[0].tolist()
    with torch.inference_mode():
        output = model(**tokens)
    starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
    places = [place for place, sequence in enumerate(tokens.sequence_ids()) if sequence == 1]
    spans = [(first, last) for first in places for last in places if 0 <= last - first < 40]
    first, last = max(spans, key=lambda span: starts[span[0]] + ends[span[1]])
    margin = starts[first] + ends[last] - starts[0] - ends[0]
    return {"words": text[offsets[first][0] : offsets[last][1]], "margin": round(margin, 3)}


def judgements(model: sentence_transformers.CrossEncoder, statement: str) -> list[list[float]]:
    shares = model.predict([(text, statement) for text in TEXTS], apply_softmax=True)
    return [[round(float(share), 4) for share in row] for row in shares]


def main() -> None:
    vectors = sentence_transformers.SentenceTransformer(EMBEDDING, device="cpu").encode(TEXTS)
    cross_encoder = sentence_transformers.CrossEncoder(RERANKING, device="cpu")
    reader = transformers.AutoModelForQuestionAnswering.from_pretrained(READING)
    tokenizer = transformers.AutoTokenizer.from_pretrained(READING)
    entailment = sentence_transformers.CrossEncoder(ENTAILMENT, device="cpu")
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
        "reading": READING,
        "readings": {query: [reading(reader, tokenizer, query, text) for text in TEXTS] for query in QUERIES},
        "entailment": ENTAILMENT,
        "labels": list(entailment.config.id2label.values()),
        "judgements": {
            statement: judgements(entailment, statement).astype(float).round(4).tolist() for statement in STATEMENTS
        },
    }
    (Path(__file__).parents[1] / "tests/models/reference.json").write_text(json.dumps(reference) + "\n")


if __name__ == "__main__":
    main()
