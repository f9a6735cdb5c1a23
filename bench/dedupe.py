"""How the time to find duplicates grows: 20,000 records against 2,000, read from CSV, in CPU time.

    python bench/dedupe.py

The records are made up. One set is like a search's export. In the other, all share
an author, a year and most of a title.
"""

import csv
import io
import random
import sys
import time
import zlib

from citebus.services.research.dedupe.grouping import Grouping
from citebus.services.research.formats.reading import read_files
from citebus.settings import Settings
from citebus.v1.papers_pb2 import PackedFile, ReferenceFiles

FEW, MANY, MOST_RATIO = 2_000, 20_000, 15


def varied(rng, words):
    title = " ".join(rng.choices(words, [1 / rank for rank in range(1, 501)], k=rng.randint(6, 16)))
    authors = "; ".join(f"{name}, A." for name in rng.sample(words, 4))
    first = rng.randint(1, 900)
    return [title, authors, rng.randint(2000, 2024), rng.choice(words[:50]), rng.randint(1, 60), f"{first}-{first + 8}"]


def alike(rng, words):
    title = f"A randomised controlled trial of {' '.join(rng.sample(words, 3))} in older adults who live at home"
    return [title, "Wang, Y.; Li, X.", 2020, "Trials", 21, ""]


def seconds(make, count):
    rng, out = random.Random(1), io.StringIO()
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(4, 11))) for _ in range(500)]
    rows = [make(rng, words) for _ in range(count * 3 // 4)]
    rows += [[title.upper(), *rest] for title, *rest in rng.sample(rows, count // 4)]
    csv.writer(out).writerows([["title", "authors", "year", "journal", "volume", "pages"], *rows])
    files = ReferenceFiles(files=[PackedFile(name="made-up.csv", data=zlib.compress(out.getvalue().encode()))])
    started = time.process_time()
    Grouping(read_files(files, Settings()).papers).groups()
    return time.process_time() - started


def main():
    ratios = []
    for make in varied, alike:
        few, many = min(seconds(make, FEW) for _ in range(3)), seconds(make, MANY)
        ratios.append(many / few)
        print(
            f"{make.__name__}: {FEW:,} records in {few:.2f} s, {MANY:,} in {many:.2f} s: {many / few:.1f} times as long"
        )
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
