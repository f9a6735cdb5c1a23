"""The time to read CUAD's PDFs and the labelled quotes found in them, beside an earlier revision.

python bench/pdf_reading.py DATA REVISION

DATA is a folder that holds cuad/. A file's time is processor time, the least of several rounds that take turns.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 7
SLOWEST_RATIO = 1.3
ROOT = Path(__file__).parent.parent
# It imports from the folder that it runs in, and not from the installed package.
READER = """
import json, sys, time
from pathlib import Path
from citebus.settings import Settings
from services.ingest.options import Options, options_from
from services.ingest.readers import read

options, seconds, texts = Options(**options_from(Settings())), {}, {}
for path in Path(sys.argv[1]).glob("*.pdf"):
    started = time.process_time()
    with path.open("rb") as file:
        texts[path.stem] = read(path.name, file, options).text
    seconds[path.stem] = time.process_time() - started
print(json.dumps([seconds, texts]))
"""


def read_in(tree: Path, folder: Path) -> tuple[dict[str, float], dict[str, str]]:
    command = [sys.executable, "-c", READER, str(folder)]
    done = subprocess.run(
        command, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, capture_output=True, check=True
    )
    seconds, texts = json.loads(done.stdout)
    return seconds, texts


def labelled_quotes(cuad: Path) -> dict[str, list[str]]:
    quotes = {}
    for split in cuad.glob("*.jsonl.gz"):
        with gzip.open(split) as lines:
            for contract in map(json.loads, lines):
                clauses = contract["clauses"].values()
                quotes[contract["name"].removesuffix(".txt")] = [quote for each in clauses for quote in each["quotes"]]
    return quotes


def letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def main(data: Path, revision: str) -> bool:
    quotes = labelled_quotes(data / "cuad")
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.run(["git", "archive", revision], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        rounds = [[read_in(tree, data / "cuad" / "pdf") for tree in (Path(earlier), ROOT)] for _ in range(ROUNDS)]
    seconds, found = [], []
    for name, readings in zip((revision, "this tree"), zip(*rounds, strict=True), strict=True):
        texts = {contract: letters(text) for contract, text in readings[0][1].items()}
        whole = [letters(quote) in text for contract, text in texts.items() for quote in quotes[contract]]
        seconds.append(sum(min(taken[contract] for taken, _ in readings) for contract in texts))
        found.append(sum(whole))
        print(
            f"{name}: {len(texts)} PDFs in {seconds[-1]:.2f} s, with {sum(whole)} of {len(whole)} quotes in one piece"
        )
    print(f"ratio of the times: {seconds[1] / seconds[0]:.2f}, where the target is {SLOWEST_RATIO} at most")
    return seconds[1] <= SLOWEST_RATIO * seconds[0] and found[1] >= found[0]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1]).resolve(), sys.argv[2]))
