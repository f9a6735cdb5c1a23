"""Writes citebus/text/ordinary_words.txt, the words that are no name by themselves.

    python scripts/make_ordinary_words.py DATA/cuad/train.jsonl.gz /usr/share/dict/{american,british}-english-small

They are the lower-case words of SCOWL's small lists (Debian's wamerican-small and wbritish-small), the words that
several of CUAD's training contracts write in lower case, the months, and the names of legal systems.
"""

import calendar
import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path

from citebus.contracts.jurisdictions import spellings
from citebus.text.names import name_words

TARGET = Path(__file__).parents[1] / "citebus" / "text" / "ordinary_words.txt"
FEWEST_CONTRACTS = 5


def main(contracts: str, *dictionaries: str) -> None:
    words = {word for path in dictionaries for word in Path(path).read_text().split() if word.islower()}
    uses = Counter[str]()
    with gzip.open(contracts, "rt", encoding="utf-8", newline="\n") as lines:
        for line in lines:
            uses.update(set(re.findall(r"(?<=[ -])[a-z]{3,}(?=[ ,;])", json.loads(line)["text"])))
    words |= {word for word, count in uses.items() if count >= FEWEST_CONTRACTS}
    words |= {*spellings(), *calendar.month_name, *calendar.day_name}
    folded = {part for word in words for part in name_words(word) if part.isalpha()}
    TARGET.write_text("\n".join(sorted(folded)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
