"""Literature reports on SciFact: stances, the evidence table, topics that it has nothing on, and a second topic's time.

    python -m bench.research DATA RELEASED_PYTHON [stances] [stances-train] [table] [off-topic] [speed]

DATA holds scifact/ (Wadden et al. 2020).
"""

import asyncio
import json
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import yaml

from bench.processes import held, served, timed
from citebus.errors import NotFoundError
from citebus.services.research.analysis.evidence import study_by_rule
from citebus.v1.papers_pb2 import STANCE_AGAINST, STANCE_FOR, Paper

SIDES = {"SUPPORT": STANCE_FOR, "CONTRADICT": STANCE_AGAINST}
# They change neither the papers nor their stances.
LEFT_OUT = {"pipeline.enabled_stages": dict.fromkeys(["clustering", "gap_analysis", "citation_export"], False)}
EMBEDDERS = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
FOREIGN_TOPICS = "quantum error correction", "medieval French poetry", "Does inflation raise house prices?"
TOPICS = (
    "vitamin D and bone health",
    "Do statins prevent stroke?",
    "sleep and obesity",
    "Is aspirin effective for cancer?",
)
TRAINING_CLAIMS = 80


def records(path):
    return {each["_id"]: each for each in map(json.loads, path.read_text("utf-8").splitlines())}


async def stances(folder, scratch, split):
    ids = {line.split()[0] for line in (folder / f"qrels/{split}.tsv").read_text().splitlines()[1:]}
    claims = [each for name, each in records(folder / "queries.jsonl").items() if name in ids and each["metadata"]]
    if split == "train":
        claims = random.Random(0).sample(claims, TRAINING_CLAIMS)
    counts = Counter()
    async with served(scratch / "now", "up") as system:
        for claim in claims:
            question = f"Is it true that {claim['text'].rstrip('.')}?"
            counts["labelled"] += len(claim["metadata"])
            try:
                result = await system.client.research(question, papers=folder / "corpus.jsonl", config=LEFT_OUT)
            except NotFoundError:
                continue
            for study in result.report.studies:
                paper, has_a_side = result.report.papers[study.paper - 1], study.stance in SIDES.values()
                labels = [
                    claim["metadata"][each.id][0]["label"] for each in paper.origins if each.id in claim["metadata"]
                ]
                if labels:
                    counts.update(reported=1, sided=has_a_side, right=study.stance == SIDES[labels[0]])
                else:
                    counts.update(others=1, others_sided=has_a_side)
    print(f"{len(claims)} claims of the {split} split: {dict(counts)}")
    return all(
        [
            held("right, of those with a side", counts["right"] / counts["sided"], at_least=0.85),
            held("labelled papers with a side", counts["sided"] / counts["labelled"], at_least=0.4),
            held("labelled papers in the report", counts["reported"] / counts["labelled"], at_least=0.85),
        ]
    )


def table(folder):
    corpus, cells = records(folder / "corpus.jsonl"), {"design": [], "size": []}
    labels = yaml.safe_load(Path(__file__).with_name("trial_labels.yaml").read_text())
    for name, label in labels.items():
        study = study_by_rule(Paper(title=corpus[name]["title"], abstract=corpus[name]["text"]))
        for column, value in ("design", study.design.text), ("size", study.count):
            if value:
                cells[column].append(value in label[column])
    met = [
        held(f"{column}, right of {len(marks)} filled in {len(labels)}", sum(marks) / len(marks), at_least=0.85)
        for column, marks in cells.items()
    ]
    return all(met)


async def research(python, data_dir, topic, papers, **variables):
    """Gives the exit status of the command, as a user with no server runs it."""
    environment = os.environ | {"CITEBUS_DATA_DIR": str(data_dir)} | variables
    command = python, "-P", "-m", "citebus", "research", topic, "--papers", papers
    process = await asyncio.create_subprocess_exec(*command, env=environment, stdout=DEVNULL, stderr=DEVNULL)
    return await process.wait()


async def off_topic(folder, scratch):
    (papers := scratch / "some.jsonl").write_text("".join((folder / "corpus.jsonl").read_text().splitlines(True)[:400]))
    met = []
    for number, model in enumerate(EMBEDDERS):
        arguments = {"data_dir": scratch / str(number), "papers": papers, "CITEBUS_MODELS__EMBEDDING": model}
        statuses = [await research(sys.executable, topic=topic, **arguments) for topic in FOREIGN_TOPICS]
        own = await research(sys.executable, topic="breast cancer", **arguments)
        right = statuses.count(1) + (own == 0)
        met.append(held(f"{model}: foreign topics refused and its own reported", right, at_least=len(statuses) + 1))
    return all(met)


async def speed(folder, scratch, released_python):
    sides, seconds = {"released": released_python, "now": sys.executable}, {"released": [], "now": []}
    for topic in "breast cancer screening", *TOPICS:
        for side, python in sides.items():
            taken, status = await timed(research(python, scratch / side, topic, folder / "corpus.jsonl"))
            if status:
                sys.exit(f"The topic {topic!r} failed on the side {side!r}.")
            seconds[side].append(round(taken, 1))
    print(f"Seconds for the first topic, and for each later one: {seconds}")
    ratios = [now / released for now, released in zip(seconds["now"][1:], seconds["released"][1:], strict=True)]
    print(f"The median ratio is {median(ratios):.2f}.")
    return held("a later topic against the released version, at worst", max(ratios), at_most=2)


async def main(data, released_python, *chosen):
    folder = Path(data).resolve() / "scifact"
    chosen = chosen or ("table", "off-topic", "speed", "stances")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        parts = {
            "off-topic": lambda: off_topic(folder, scratch),
            "speed": lambda: speed(folder, scratch, released_python),
            "stances": lambda: stances(folder, scratch, "test"),
            "stances-train": lambda: stances(folder, scratch, "train"),
        }
        return all([table(folder) if each == "table" else await parts[each]() for each in chosen])


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(*sys.argv[1:])))
