"""How finding duplicates holds up when records are damaged as databases damage them.

    python -m bench.damaged_exports DATA [--fit]

DATA holds dedupe/. With --fit, it prints new weights for services/research/dedupe/scoring.py, from other damage than
that which is measured.
"""

import csv
import random
import sys
from copy import deepcopy
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from bench.processes import held
from citebus.services.research.dedupe.features import features_of
from citebus.services.research.dedupe.grouping import Grouping, candidate_pairs
from citebus.services.research.dedupe.scoring import signs
from citebus.services.research.dedupe.titles import Titles, compare_titles
from citebus.services.research.formats.columns import from_columns

MEASURED_SEEDS, FITTED_SEEDS = range(3), range(10, 16)
LOOK_ALIKES = 15
NOTES = (
    ". [Review] [41 refs]",
    ". [German]",
    " (Provisional abstract)",
    " [Abstract]",
    ": brief report",
    " - Original article",
)


def damaged(record, chance):
    record, authors = dict(record), record["author"].split(" and ")

    def happens(share):
        return chance.random() < share

    if happens(0.12):
        record["pages"] = ""
    elif happens(0.05):
        record["pages"] = f"e{chance.randrange(1000, 99999)}"
    if happens(0.3):
        words = [word for word in record["journal"].split() if word.lower() not in ("of", "the", "and", "&", "for")]
        record["journal"] = " ".join("J" if word == "Journal" else word[: chance.randint(3, 6)] for word in words)
    if happens(0.15):
        record["author"] = " and ".join(authors[: chance.choice([1, 3])])
    elif happens(0.05):
        record["author"] = " and ".join(chance.sample(authors, len(authors)))
    if happens(0.06) and record["year"].isdigit():
        record["year"] = str(int(record["year"]) + chance.choice([-1, 1]))
    if happens(0.1):
        record["title"] += chance.choice(NOTES)
    for field, share in ("volume", 0.06), ("number", 0.15):
        if happens(share):
            record[field] = ""
    return record


def read(folder, seed):
    """The papers, and for each the id of the first record of its true group. With no seed, they are undamaged."""
    with (folder / "merged_record_ids.csv").open(encoding="utf-8") as file:
        groups = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    truth = {each: group[0] for group in groups for each in group}
    with (folder / "records_pre_merged.csv").open(encoding="utf-8") as file:
        records = [each for each in csv.DictReader(file) if any(map(str.isalnum, each["title"]))]
    if seed is not None:
        chance = random.Random(seed)
        records = [damaged(each, chance) for each in records]
    return [from_columns(each)[1] for each in records], [truth.get(each["ID"], each["ID"]) for each in records]


def measured(folder, seed):
    """The F1 over the records removed, and the number of false merges."""
    papers, truth = read(folder, seed)
    groups = Grouping(papers).groups()
    said, wrong = len(papers) - len(groups), sum(len({truth[each] for each in group}) - 1 for group in groups)
    return 2 * (said - wrong) / (said + len(papers) - len(set(truth))), wrong


def look_alikes(paper, chance):
    """Other works with the same title, of which the exports have few: a talk, a letter, an update and a namesake."""
    talk, letter, update, namesake = (deepcopy(paper) for _ in range(4))
    talk.issue, talk.pages = "Suppl 1", f"S{chance.randrange(2, 900)}"
    letter.issue, letter.pages = str(chance.randrange(13, 24)), str(chance.randrange(5000, 9000))
    update.year += chance.randint(2, 5)
    namesake.ClearField("authors")
    namesake.authors.add(family="Zyxow")
    for each in update, namesake:
        each.volume = each.issue = each.pages = ""
    return talk, letter, update, namesake


def fit(folders):
    rows, labels = [], []
    for folder in folders:
        for seed in None, None, *FITTED_SEEDS:
            papers, truth = read(folder, seed)
            features = list(map(features_of, papers))
            for a, b in candidate_pairs(features):
                rows.append(signs(features[a], features[b], compare_titles(features[a].words, features[b].words)))
                labels.append(truth[a] == truth[b])
            chance = random.Random(seed or 0)
            for paper in chance.sample(papers, LOOK_ALIKES):
                for other in look_alikes(paper, chance):
                    rows.append(signs(features_of(paper), features_of(other), Titles.SAME))
                    labels.append(False)
    table = DictVectorizer()
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=1000).fit(table.fit_transform(rows), labels)
    return dict(zip(table.feature_names_, model.coef_[0].round(1).tolist(), strict=True))


def main(data, option=""):
    folders, met = sorted((Path(data) / "dedupe").iterdir()), []
    if option == "--fit":
        print(fit(folders))
        return True
    for folder in folders:
        score, wrong = measured(folder, None)
        met += [held(folder.name, score, at_least=0.985), held("  false merges", wrong, at_most=2)]
        scores, wrongs = zip(*(measured(folder, seed) for seed in MEASURED_SEEDS), strict=True)
        met.append(held(f"  damaged, with {fmean(wrongs):.1f} false merges", fmean(scores), at_least=0.97))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
