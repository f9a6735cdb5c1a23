"""Fits the weights by which services/research/analysis/stance.py tells "for" from "against".

    python scripts/fit_stance.py DATA/scifact

It uses the claims of SciFact's training split (Wadden et al. 2020, CC BY 4.0), and the default models.
"""

import asyncio
import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from citebus.models.entailment import Entailment
from citebus.models.loading import load_cross_encoder
from citebus.runtime.tasks import together
from citebus.services.research.analysis.concepts import Concepts
from citebus.services.research.analysis.stance import AGAINST, FOR, Weigher
from citebus.services.research.analysis.topic import understand
from citebus.settings import ModelSettings
from citebus.v1.papers_pb2 import Paper


def records(path: Path) -> dict[str, dict[str, object]]:
    return {each["_id"]: each for each in map(json.loads, path.read_text("utf-8").splitlines())}


async def main(folder: Path) -> None:
    corpus, queries = records(folder / "corpus.jsonl"), records(folder / "queries.jsonl")
    train = {line.split()[0] for line in (folder / "qrels/train.tsv").read_text().splitlines()[1:]}
    labelled = [
        (claim["text"].rstrip("."), paper_id, evidence[0]["label"] == "SUPPORT")
        for claim in (queries[each] for each in sorted(train))
        for paper_id, evidence in claim["metadata"].items()
    ]
    relevance, entailment = load_cross_encoder(ModelSettings()), Entailment(ModelSettings())
    readings = await together(
        Weigher(claim, Concepts(understand(claim, 0)), relevance, entailment).read(
            Paper(title=corpus[each]["title"], abstract=corpus[each]["text"])
        )
        for claim, each, _ in labelled
    )
    read = [(reading.signs, *label[1:]) for reading, label in zip(readings, labelled, strict=True) if reading]
    signs, papers, supports = map(np.array, zip(*read, strict=True))
    model = LogisticRegression()
    unseen = cross_val_predict(model, signs, supports, groups=papers, cv=GroupKFold(), method="predict_proba")[:, 1]
    sided = (unseen >= FOR) | (unseen <= AGAINST)
    right = ((unseen >= FOR) == supports)[sided].mean()
    print(f"Cross-validated: {sided.sum() / len(labelled):.3f} get a side, and {right:.3f} of those are right.")
    model.fit(signs, supports)
    print(f"WEIGHTS, BIAS = {tuple(model.coef_[0].round(2).tolist())}, {model.intercept_[0]:.2f}")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
