"""Trains the clause model that ships in services/scan/clauses.npz.

    python scripts/train_clauses.py DATA/cuad/train.jsonl.gz

The contracts and labels are CUAD's (The Atticus Project, CC BY 4.0), with the sentences of plain_clauses.yaml.
It takes a few minutes on one core.
"""

import gzip
import json
import re
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from citebus.services.scan.features import caption_keys, sentence_keys
from citebus.services.scan.finding import FOUND
from citebus.services.scan.model import Floats, Vocabulary, shortlist
from citebus.services.scan.segments import Segments

TARGET = Path(__file__).parents[1] / "services" / "scan" / "clauses.npz"
FOLDS, FEWEST_SENTENCES, PLAIN_REPEATS = 5, 6, 3
# A quote counts as found when half of it is covered, or this many of its letters.
ENOUGH_LETTERS = 120

Labels = NDArray[np.bool_]


@dataclass
class Contract:
    segments: Segments
    # By sentence and type: whether it is labelled, and whether the paragraph around it covers a label.
    labelled: Labels
    right: Labels
    has: Labels


def read(line: str, types: list[str]) -> Contract:
    record = json.loads(line)
    segments, letters = Segments(text := record["text"]), "".join(filter(str.isalnum, text))
    counted = np.cumsum([0, *map(str.isalnum, text)])
    starts, ends = counted[[[each.start, each.end] for each in segments.sentences]].T
    clauses = [segments.clause(index) for index in range(len(starts))]
    clause_starts, clause_ends = starts[[each[0] for each in clauses]], ends[[each[-1] for each in clauses]]
    labelled, right = np.zeros((2, len(starts), len(types)), bool)
    for kind, name in enumerate(types):
        for quote in filter(None, ("".join(filter(str.isalnum, each)) for each in record["clauses"][name]["quotes"])):
            needed = min(len(quote) / 2, ENOUGH_LETTERS)
            for start, end in (match.span() for match in re.finditer(re.escape(quote), letters)):
                shared = np.minimum(ends, end) - np.maximum(starts, start)
                labelled[:, kind] |= shared >= np.clip((ends - starts) / 2, 1, needed)
                right[:, kind] |= np.minimum(clause_ends, end) - np.maximum(clause_starts, start) >= needed
    return Contract(segments, labelled, right, np.array([bool(record["clauses"][name]["quotes"]) for name in types]))


def plain_sentences(types: list[str]) -> list[Contract]:
    """Each stands alone, with no caption."""
    found = []
    for names, sentences in yaml.safe_load(Path(__file__).with_name("plain_clauses.yaml").read_bytes()).items():
        has = np.isin(types, names.split())
        for segments in map(Segments, sentences):
            labelled = np.tile(has, (len(segments.sentences), 1))
            found.append(Contract(segments, labelled, labelled, has))
    return found


def vocabulary_of(contracts: list[Contract]) -> Vocabulary:
    every = [
        np.concatenate([sentence_keys(each.segments.sentence(index)), caption_keys(sentence.caption)])
        for each in contracts
        for index, sentence in enumerate(each.segments.sentences)
    ]
    keys, counts = np.unique(np.concatenate(every), return_counts=True)
    idf = (np.log((1 + len(every)) / (1 + counts)) + 1).astype(np.float16).astype(np.float32)
    return Vocabulary(keys[counts >= FEWEST_SENTENCES], idf[counts >= FEWEST_SENTENCES])


def fit_sentences(rows: sparse.csr_matrix, labels: Labels) -> tuple[Floats, Floats]:
    """A linear SVM for each type, on features scaled by how much more often the type's sentences have them."""
    present = (rows > 0).astype(np.float32)
    anywhere, inside = np.asarray(present.sum(axis=0)).ravel(), present.T @ labels.astype(np.float32)
    weights, bias = np.zeros(inside.shape, np.float32), np.zeros(labels.shape[1], np.float32)
    for kind, wanted in enumerate(labels.T):
        in_type = (inside[:, kind] + 20 * anywhere / len(wanted)) / (wanted.sum() + 20)
        elsewhere = (anywhere - inside[:, kind] + 1) / len(wanted)
        scale = np.sqrt(np.abs(np.log((in_type + 1e-4) / (elsewhere + 1e-4)))) + 0.3
        scale /= np.sqrt(np.mean(scale[rows[wanted].indices] ** 2))
        scaled = rows.copy()
        scaled.data *= scale[scaled.indices]
        svm = LinearSVC(C=0.6, class_weight={0: 1, 1: 6}, dual=True, tol=1e-2, random_state=0).fit(scaled, wanted)
        weights[:, kind], bias[kind] = svm.coef_[0] * scale, svm.intercept_[0]
    return weights, bias


def fit_judge(contracts: list[Contract], scores: list[Floats]) -> dict[str, Floats]:
    """On scores from models that had not seen the contract, so that its probabilities hold for new ones."""
    has = np.array([each.has for each in contracts])
    listed = [
        (number, kind, each.right[sentence, kind], signs)
        for number, (each, scored) in enumerate(zip(contracts, scores, strict=True))
        for kind, sentence, signs in shortlist(scored, each.segments)
    ]
    numbers, kinds, right, signs = map(np.array, zip(*listed, strict=True))
    inputs = np.hstack([signs, np.eye(has.shape[1])[kinds]])
    judge = LogisticRegression(max_iter=1000).fit(inputs, right)
    confidence, best, best_is_right = judge.predict_proba(inputs)[:, 1], np.zeros(has.shape), np.zeros_like(has)
    for index in np.argsort(confidence):
        best[numbers[index], kinds[index]], best_is_right[numbers[index], kinds[index]] = (
            confidence[index],
            right[index],
        )
    said = best >= FOUND
    print(f"Cross-validated F1: {2 * (said & best_is_right).sum() / (said.sum() + has.sum()):.3f}")
    return {
        "judge": judge.coef_[0, : signs.shape[1]],
        "judge_bias": judge.coef_[0, signs.shape[1] :] + judge.intercept_,
        "absence": ((~said & ~has).sum(axis=0) + 1) / ((~said).sum(axis=0) + 2),
    }


def main(path: str) -> None:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        lines = list(file)
    types = list(json.loads(lines[0])["clauses"])
    contracts = [read(line, types) for line in lines]
    plain = plain_sentences(types) * PLAIN_REPEATS
    vocabulary = vocabulary_of(contracts + plain)
    places, values = zip(*(row for each in contracts + plain for row in vocabulary.rows(each.segments)), strict=True)
    pointers = np.cumsum([0, *map(len, places)])
    rows = sparse.csr_matrix((np.concatenate(values), np.concatenate(places), pointers), dtype=np.float64)
    labels, sizes = np.vstack([each.labelled for each in contracts + plain]), [len(each.labelled) for each in contracts]

    folds, unseen = np.repeat(np.arange(len(contracts)) % FOLDS, sizes), np.zeros(labels.shape, np.float32)
    # The plain sentences are in no fold, and so in every training set.
    folds = np.pad(folds, (0, len(labels) - len(folds)), constant_values=FOLDS)
    for fold in range(FOLDS):
        weights, bias = fit_sentences(rows[folds != fold], labels[folds != fold])
        unseen[folds == fold] = rows[folds == fold] @ weights + bias
    judge = fit_judge(contracts, [unseen[start:end] for start, end in pairwise(np.cumsum([0, *sizes]))])

    weights, bias = fit_sentences(rows, labels)
    scale = np.abs(weights).max(axis=0) / 127
    first_step = {"weights": np.round(weights / scale).astype(np.int8), "scale": scale, "bias": bias}
    words = {"keys": vocabulary.keys, "idf": vocabulary.idf.astype(np.float16)}
    np.savez_compressed(TARGET, types=np.array(types), **words, **first_step, **judge)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
