"""How right and how fast a scan is, on contracts that the model has not seen.

    python -m bench.contracts DATA [--peer-python PYTHON]

DATA holds cuad/ and contractnli-dev.json. The peer is an interpreter with sentence-transformers.
"""

import argparse
import asyncio
import gzip
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from bench.register import judged
from citebus import AsyncClient
from citebus.bus import MemoryTransport
from citebus.client.channel import own_admin_key
from citebus.settings import Settings
from citebus.system.embedded import started
from citebus.v1.flags_pb2 import OUTCOME_FLAGGED, Outcome, Scan
from citebus.v1.playbooks_pb2 import SEVERITY_HIGH

# The hypothesis that a rule's clause entails.
HYPOTHESES = {
    "limited-use": "nda-4",
    "return": "nda-16",
    "compelled-disclosure": "nda-8",
    "employees": "nda-5",
    "advisers": "nda-7",
    "independent-development": "nda-12",
    "third-party-source": "nda-13",
    "oral-information": "nda-3",
    "no-licence": "nda-15",
    "survival": "nda-19",
    "reverse-engineering": "nda-11",
    "non-solicit": "nda-18",
}
# Reads a file's name, embeds it in pieces of 1,000 characters, and writes the seconds that took.
PEER = """
import sys, time
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
for line in sys.stdin:
    text = " ".join(open(line.strip(), encoding="utf-8").read().split())
    start = time.perf_counter()
    model.encode([text[at : at + 1000] for at in range(0, len(text), 1000)])
    print(time.perf_counter() - start, flush=True)
"""


def records(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def written(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_bytes(text.encode())
    return folder / name


def covers(text: str, record: dict, clause_type: str) -> bool:
    """Half of a labelled quote, or 120 letters of a long one."""
    source, said = (re.sub(r"[\W_]+", "", each) for each in (record["text"], text))
    for quote in (re.sub(r"[\W_]+", "", each) for each in record["clauses"][clause_type]["quotes"]):
        starts = [[match.start() for match in re.finditer(re.escape(each), source)] for each in (said, quote)]
        shared = (min(a + len(said), b + len(quote)) - max(a, b) for a in starts[0] for b in starts[1])
        if quote and max(shared, default=0) >= min(len(quote) / 2, 120):
            return True
    return False


def report_cuad(scans: list[Scan], dev: list[dict]) -> None:
    bands, columns = defaultdict(list), defaultdict(list)
    for scan, record in zip(scans, dev, strict=True):
        for clause in (each for each in scan.clauses if each.type in record["clauses"]):
            bands[min(int(clause.confidence * 5), 4)].append(
                (clause.confidence, covers(clause.text, record, clause.type))
            )
        values = {field.name: fact.value for field, fact in scan.terms.ListFields() if field.message_type}
        for column, right in judged(defaultdict(str, values), record).items():
            columns[column] += (
                [] if right is None else ["right" if right else "wrong" if values.get(column) else "undetermined"]
            )
    for _, band in sorted(bands.items()):
        said, right = map(statistics.mean, zip(*band, strict=True))
        print(f"confidence {said:.2f}: {right:.2f} right, of {len(band)} clauses")
    for column, found in columns.items():
        print(f"{column:16} {found.count('right') / len(found):.3f} of {len(found)}  {dict(Counter(found))}")


async def report_ndas(client: AsyncClient, folder: Path, path: Path) -> None:
    results = defaultdict(list)
    for document in json.loads(path.read_bytes())["documents"]:
        scan = await client.scan_file(written(folder, f"nda-{document['id']}.txt", document["text"]), playbook="nda")
        labels = document["annotation_sets"][0]["annotations"]
        for rule in (each for each in scan.rules if each.rule_id in HYPOTHESES):
            found = (rule.outcome == OUTCOME_FLAGGED) == (rule.rule_id == "non-solicit")
            results[rule.rule_id].append((found, labels[HYPOTHESES[rule.rule_id]]["choice"] == "Entailment"))
    usual = {rule: max(Counter(true for _, true in pairs).values()) / len(pairs) for rule, pairs in results.items()}
    right = {rule: statistics.mean(found == true for found, true in pairs) for rule, pairs in results.items()}
    for rule in results:
        print(f"{rule:24} {right[rule]:.2f}; always the commoner label: {usual[rule]:.2f}")
    print(f"NDA playbook: {statistics.mean(right.values()):.3f}; that baseline: {statistics.mean(usual.values()):.3f}")


async def report_conditions(client: AsyncClient, path: Path) -> None:
    """Each of ContractNLI's hypotheses is a `condition` rule, checked with no LLM. The NDAs are stored already."""
    data, outcomes = json.loads(path.read_bytes()), Counter()
    rules = [
        {"id": name, "description": name, "severity": "low", "check": {"condition": label["hypothesis"]}}
        for name, label in data["labels"].items()
    ]
    for document in data["documents"]:
        source = json.dumps({"name": "hypotheses", "rules": rules})
        scan = await client.scan(f"nda-{document['id']}.txt", playbook_source=source)
        labels = document["annotation_sets"][0]["annotations"]
        outcomes.update((Outcome.Name(rule.outcome), labels[rule.rule_id]["choice"]) for rule in scan.rules)
    for (outcome, label), count in sorted(outcomes.items()):
        print(f"conditions: {outcome}, labelled {label}: {count}")


async def report_pdfs(client: AsyncClient, folder: Path, cuad: Path) -> list[Path]:
    texts = {
        Path(each["name"]).stem: each["text"]
        for split in ("train", "dev")
        for each in records(cuad / f"{split}.jsonl.gz")
    }
    for pdf in (pdfs := sorted((cuad / "pdf").iterdir())):
        scans = [await client.scan_file(each) for each in (pdf, written(folder, f"{pdf.stem}.txt", texts[pdf.stem]))]
        of_pdf, of_text = ({flag.rule_id for flag in scan.flags if flag.severity == SEVERITY_HIGH} for scan in scans)
        only = f"PDF only {sorted(of_pdf - of_text)}; text only {sorted(of_text - of_pdf)}"
        print(f"{pdf.name[:24]}: {len(of_pdf & of_text)} high rules in both; {only}")
    return pdfs


async def report_speed(client: AsyncClient, folder: Path, files: dict[str, list[Path]], python: str) -> None:
    """Each file is new to the system, and both sides are warm."""
    with subprocess.Popen([python, "-c", PEER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def embedding_seconds(text: str) -> float:
            print(written(folder, "peer.txt", text), file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        embedding_seconds("A first call, to warm up. " * 500)
        for kind, paths in files.items():
            times = []
            for path in paths:
                start = time.perf_counter()
                scan = await client.scan_file(path, name=f"timed/{path.name}")
                seconds = time.perf_counter() - start
                times.append((seconds, embedding_seconds((await client.read(scan.document)).text)))
            ratios = sorted(ours / theirs for ours, theirs in times)
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            print(
                f"{kind}: scan {ours:.2f} s, embedding {theirs:.2f} s (medians); "
                f"ratio {statistics.median(ratios):.2f}, at worst {ratios[-1]:.2f}, "
                f"above 1 for {sum(each > 1 for each in ratios)} of {len(ratios)}"
            )


async def main(data: Path, peer: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, dev = Path(scratch), records(data / "cuad" / "dev.jsonl.gz")
        settings = Settings(data_dir=folder / "data", grpc_port=0, http_port=0, drain_seconds=0)
        async with (
            started(settings, MemoryTransport(), ["dense", "sparse", "ingest", "scan"]) as running,
            AsyncClient(running.address, own_admin_key(settings)) as client,
        ):
            texts = [written(folder, f"contract-{number}.txt", each["text"]) for number, each in enumerate(dev)]
            report_cuad([await client.scan_file(each) for each in texts], dev)
            await report_ndas(client, folder, data / "contractnli-dev.json")
            await report_conditions(client, data / "contractnli-dev.json")
            pdfs = await report_pdfs(client, folder, data / "cuad")
            if peer:
                await report_speed(client, folder, {"text": texts, "PDF": pdfs}, peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer-python")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.data, arguments.peer_python))
