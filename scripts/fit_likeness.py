"""Fits the weights that give a clause found by examples its confidence, and prints them for services/scan/likeness.py.

    python scripts/fit_likeness.py DATA

The NDAs and their labels are ContractNLI's (Koreeda and Manning 2021), as packaged in LegalBench-RAG. The other
contracts are of CUAD's training split (The Atticus Project).
"""

import asyncio
import gzip
import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from citebus.contracts.clause_types import known_types
from citebus.contracts.playbook_file import read_playbook
from citebus.contracts.playbooks import built_in_sources
from citebus.models.loading import load_embedder
from citebus.services.scan.likeness import Likeness
from citebus.services.scan.model import shipped_model
from citebus.services.scan.segments import Segments
from citebus.settings import ModelSettings
from citebus.v1.playbooks_pb2 import ClauseType

# Words of the question whose answers are clauses of the type.
QUESTIONS = {
    "limited_use": "restrict the use",
    "compelled_disclosure_notice": "required by law",
    "sharing_with_employees": "their employees",
    "sharing_with_advisers": "professional advisors",
    "independent_development": "independently develop",
    "third_party_source": "from a third party",
    "oral_information": "verbally conveyed",
    "no_licence": "does not grant",
    "survival": "may survive",
    "no_reverse_engineering": "reverse engineer",
}
CUAD_TYPES = (
    *("governing_law", "anti_assignment", "insurance", "audit_rights", "renewal_term"),
    *("no_solicit_of_employees", "license_grant", "cap_on_liability"),
)

# A contract, the types to look for, and their labelled quotes.
Case = tuple[str, list[ClauseType], dict[str, list[str]]]


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def ndas(path: Path) -> Iterator[Case]:
    data, quotes = json.loads(path.read_bytes()), defaultdict(lambda: defaultdict(list))
    for query in data["queries"]:
        for name in (name for name, words in QUESTIONS.items() if words in query["query"]):
            for each in query["relevant"]:
                quotes[each["document"]][name].append(each["quote"])
    types = [each for each in read_playbook(built_in_sources()["nda"]).clause_types if each.name in QUESTIONS]
    for document, text in data["documents"].items():
        yield text, types, quotes[document]


def contracts(path: Path) -> Iterator[Case]:
    """Types as most people will define them: three examples from other contracts, and no wording."""
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        records, chance = [json.loads(line) for line in lines], random.Random(0)
    for record in [each for each in records[:150] if len(each["text"]) < 60_000]:
        types = []
        for name in CUAD_TYPES:
            quotes = [quote for each in records[150:] for quote in each["clauses"][name]["quotes"][:1]]
            examples = chance.sample([quote for quote in quotes if 60 < len(quote) < 400][:6], 3)
            types.append(ClauseType(name=name, description=known_types()[name].description, examples=examples))
        yield record["text"], types, {name: label["quotes"] for name, label in record["clauses"].items()}


async def main(data: Path) -> None:
    embedder, likeness, rows, right = load_embedder(ModelSettings()), Likeness(), [], []
    for text, types, quotes in [*ndas(data / "nda-passages.json"), *contracts(data / "cuad" / "train.jsonl.gz")]:
        segments = Segments(text)
        for signs in await likeness.signs(segments, types, shipped_model().vocabulary, embedder.embed):
            found = letters(segments.sentence(signs.sentence))
            rows.append(signs.values)
            right.append(any(each[-60:] in found or found[-60:] in each for each in map(letters, quotes[signs.type])))
    fitted = LogisticRegression(C=10, max_iter=1000).fit(np.array(rows), right)
    print(f"WEIGHTS, BIAS = {tuple(fitted.coef_[0].round(2).tolist())}, {fitted.intercept_[0]:.2f}")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
