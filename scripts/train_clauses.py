"""Trains the clause model that ships in services/scan/clauses.npz.

    python scripts/train_clauses.py DATA/cuad/train.jsonl.gz

The contracts and labels are CUAD's (The Atticus Project, CC BY 4.0), with the sentences of plain_clauses.yaml.
It takes about ten minutes on two cores, and uses the default reader and entailment model.
"""

import asyncio
import gzip
import json
import random
import re
import sys
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

from citebus.services.scan.features import caption_keys, sentence_keys
from citebus.services.scan.finding import FOUND
from citebus.services.scan.model import Candidate, Floats, Vocabulary, shortlist
from citebus.services.scan.opinions import Opinions, open_models
from citebus.services.scan.second_opinion import LEAST_ASKED, MOST_OF_A_TYPE, signs_of, worth_asking
from citebus.services.scan.segments import Segments
from citebus.settings import ModelSettings

TARGET = Path(__file__).parents[1] / "services" / "scan" / "clauses.npz"
FOLDS, FEWEST_SENTENCES, PLAIN_REPEATS = 5, 6, 3
# A quote counts as found when half of it is covered, or this many of its letters.
ENOUGH_LETTERS = 120
# How freely a type's own weights of the second opinion may differ from the shared ones.
OWN_SHARES = np.array([0.1, 0.3, 0.3, 0.2, 0.7])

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


def plain_contracts(types: list[str], real: list[Contract]) -> list[Contract]:
    """Short contracts of a few plain sentences among short, unlabelled ones. A sentence stays within one fold."""
    listed = yaml.safe_load(Path(__file__).with_name("plain_clauses.yaml").read_bytes())
    labelled = [(text, np.isin(types, names.split())) for names, texts in listed.items() for text in texts]
    chance, by_fold = random.Random(0), []
    for fold in range(FOLDS):
        others = [
            (" ".join(text.split()), each.labelled[index])
            for each in real[fold::FOLDS]
            for index in np.flatnonzero(~each.right.any(axis=1))
            if len(text := each.segments.sentence(index)) < 180 and re.fullmatch(r"[A-Z][^.]{30,}\.", text)
        ]
        shuffled = (chance.sample(own := labelled[fold::FOLDS], len(own)) for _ in range(PLAIN_REPEATS))
        by_fold.append(
            [_joined(each[part::3] + chance.sample(others, 25), chance) for each in shuffled for part in range(3)]
        )
    return [contract for one_of_each_fold in zip(*by_fold, strict=True) for contract in one_of_each_fold]


def _joined(sentences: list[tuple[str, Labels]], chance: random.Random) -> Contract:
    texts, labels = zip(*chance.sample(sentences, len(sentences)), strict=True)
    segments, ends = Segments("\n\n".join(texts)), np.cumsum([len(text) + 2 for text in texts])
    by_sentence = np.array(labels)[np.searchsorted(ends, [each.start for each in segments.sentences], "right")]
    return Contract(segments, by_sentence, by_sentence, by_sentence.any(axis=0))


def vocabulary_of(contracts: list[Contract]) -> Vocabulary:
    every = [
        np.concatenate([sentence_keys(each.segments.sentence(index)), caption_keys(sentence.caption)])
        for each in contracts
        for index, sentence in enumerate(each.segments.sentences)
    ]
    keys, counts = np.unique(np.concatenate(every), return_counts=True)
    idf = (np.log((1 + len(every)) / (1 + counts)) + 1).astype(np.float16).astype(np.float32)
    return Vocabulary(keys[counts >= FEWEST_SENTENCES], idf[counts >= FEWEST_SENTENCES])


def fit_sentences(rows: sparse.csr_matrix, labels: Labels, owners: NDArray[np.intp]) -> tuple[Floats, Floats]:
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
        # A contract with many such sentences must not drown those with one.
        shares = np.maximum(np.bincount(owners, wanted)[owners], 1) ** -0.5
        shares = np.where(wanted, shares / shares[wanted].mean(), 1)
        svm = LinearSVC(C=0.6, class_weight={0: 1, 1: 6}, dual=True, tol=1e-2, random_state=0)
        svm.fit(scaled, wanted, shares)
        weights[:, kind], bias[kind] = svm.coef_[0] * scale, svm.intercept_[0]
    return weights, bias


def fit_judge(contracts: list[Contract], scores: list[Floats], types: list[str], plain: int) -> dict[str, Floats]:
    """On scores from models that had not seen the contract, so that its probabilities hold for new ones."""
    listed = [
        (number, kind, sentence, each.right[sentence, kind], signs)
        for number, (each, scored) in enumerate(zip(contracts, scores, strict=True))
        for kind, sentence, signs in shortlist(scored, each.segments)
    ]
    numbers, kinds, sentences, right, signs = map(np.array, zip(*listed, strict=True))
    inputs = np.hstack([signs, np.eye(len(types))[kinds]])
    judge = LogisticRegression(max_iter=1000).fit(inputs, right)
    candidates: list[list[Candidate]] = [[] for _ in contracts]
    for index, confidence in enumerate(judge.predict_proba(inputs)[:, 1].tolist()):
        candidates[numbers[index]].append(Candidate(types[kinds[index]], int(sentences[index]), confidence))
    said = report("by words alone", contracts[plain:], candidates[plain:], types)
    has = np.array([each.has for each in contracts[plain:]])
    return {
        "judge": judge.coef_[0, : signs.shape[1]],
        "judge_bias": judge.coef_[0, signs.shape[1] :] + judge.intercept_,
        "absence": ((~said & ~has).sum(axis=0) + 1) / ((~said).sum(axis=0) + 2),
        "opinion": fit_opinion(contracts, candidates, types, plain),
    }


def report(title: str, contracts: list[Contract], candidates: list[list[Candidate]], types: list[str]) -> Labels:
    """Prints the F1. Gives, by contract and type, whether a clause is reported."""
    said, right = np.zeros((2, len(contracts), len(types)), bool)
    for number, (contract, listed) in enumerate(zip(contracts, candidates, strict=True)):
        for best in worth_asking(listed, 1, FOUND):
            kind = types.index(best.type)
            said[number, kind], right[number, kind] = True, contract.right[best.sentence, kind]
    labelled = sum(each.has.sum() for each in contracts)
    print(f"Cross-validated F1 on CUAD, {title}: {2 * right.sum() / (said.sum() + labelled):.3f}")
    return said


async def opinion_signs(contracts: list[Contract], asked: list[list[Candidate]]) -> Floats:
    async with open_models(ModelSettings()) as models:
        signs = []
        for contract, candidates in zip(contracts, asked, strict=True):
            signs += await signs_of(candidates, contract.segments, Opinions(models))
        return np.array(signs, np.float32)


def fit_opinion(contracts: list[Contract], candidates: list[list[Candidate]], types: list[str], plain: int) -> Floats:
    """A row of weights for each type: those that all types share, and a smaller part of its own."""
    asked = [worth_asking(each, MOST_OF_A_TYPE, LEAST_ASKED) for each in candidates]
    signs = asyncio.run(opinion_signs(contracts, asked))
    listed = [(number, types.index(each.type), each) for number, own in enumerate(asked) for each in own]
    right = np.array([contracts[number].right[each.sentence, kind] for number, kind, each in listed])
    kinds, folds = np.array([kind for _, kind, _ in listed]), np.array([number % FOLDS for number, _, _ in listed])
    own = np.eye(len(types))[kinds][:, :, None] * (signs * OWN_SHARES)[:, None, :]
    inputs = np.hstack([signs, own.reshape(len(signs), -1)])
    model = LogisticRegression(max_iter=2000, fit_intercept=False)

    unseen = cross_val_predict(model, inputs, right, cv=PredefinedSplit(folds), method="predict_proba")[:, 1]
    weighed: list[list[Candidate]] = [[] for _ in contracts]
    for (number, _, each), confidence in zip(listed, unseen.tolist(), strict=True):
        weighed[number].append(replace(each, confidence=confidence))
    report("with the second opinion", contracts[plain:], weighed[plain:], types)

    shared, of_types = np.split(model.fit(inputs, right).coef_[0], [signs.shape[1]])
    weights: Floats = (shared + of_types.reshape(len(types), -1) * OWN_SHARES).astype(np.float32)
    return weights


def main(path: str) -> None:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        lines = list(file)
    types = list(json.loads(lines[0])["clauses"])
    contracts = [read(line, types) for line in lines]
    vocabulary = vocabulary_of(contracts := [*(plain := plain_contracts(types, contracts)), *contracts])
    places, values = zip(*(row for each in contracts for row in vocabulary.rows(each.segments)), strict=True)
    pointers = np.cumsum([0, *map(len, places)])
    rows = sparse.csr_matrix((np.concatenate(values), np.concatenate(places), pointers), dtype=np.float64)
    labels, sizes = np.vstack([each.labelled for each in contracts]), [len(each.labelled) for each in contracts]

    owners = np.repeat(np.arange(len(contracts)), sizes)
    folds, unseen = owners % FOLDS, np.zeros(labels.shape, np.float32)
    for fold in range(FOLDS):
        weights, bias = fit_sentences(rows[folds != fold], labels[folds != fold], owners[folds != fold])
        unseen[folds == fold] = rows[folds == fold] @ weights + bias
    scores = [unseen[start:end] for start, end in pairwise(np.cumsum([0, *sizes]))]
    judge = fit_judge(contracts, scores, types, len(plain))

    weights, bias = fit_sentences(rows, labels, owners)
    scale = np.abs(weights).max(axis=0) / 127
    first_step = {"weights": np.round(weights / scale).astype(np.int8), "scale": scale, "bias": bias}
    words = {"keys": vocabulary.keys, "idf": vocabulary.idf.astype(np.float16)}
    np.savez_compressed(TARGET, types=np.array(types), **words, **first_step, **judge)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
