"""Peak memory while a long PDF is ingested.

    python -m bench.long_pdf [--pages 2000]

Each page has a passage and a picture of its own. Beside it are measured a tenth of it, and all of it set on a tenth
as many pages. It fails if the pages alone add a tenth to either peak, or if the parser grows by half of what the
file does.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from citebus.settings import MIB

AGREEMENT = Path(__file__).parents[1] / "examples" / "documents" / "harbourline-services-agreement.md"
PASSAGE_WORDS = 80


class Row(NamedTuple):
    file: float
    services: float
    parser: float


def write(path: Path, pages: int, passages_a_page: int) -> Path:
    draw, words = random.Random(0), AGREEMENT.read_text().replace("#", "").split()
    canvas = Canvas(str(path), pagesize=(600, 250 * passages_a_page + 60))
    for page in range(1, pages + 1):
        for top in range(250 * passages_a_page + 30, 30, -250):
            start = draw.randrange(len(words) - PASSAGE_WORDS)
            passage = " ".join(words[start : start + PASSAGE_WORDS])
            for row, line in enumerate(textwrap.wrap(f"Entry {draw.randrange(10**6)}. {passage}.", 90)):
                canvas.drawString(50, top - 14 * row, line)
            picture = Image.frombytes("RGB", (100, 100), draw.randbytes(30_000))
            canvas.drawImage(ImageReader(picture), 50, top - 220)
        canvas.drawString(270, 20, f"Page {page} of {pages}")
        canvas.showPage()
    canvas.save()
    return path


def peaks(file: Path) -> tuple[float, float]:
    """In MiB: of the process that has every service in it, and of its parser."""
    with tempfile.TemporaryDirectory() as data:
        env = {name: value for name, value in os.environ.items() if not name.startswith("CITEBUS_")}
        command = [sys.executable, "-m", "citebus", "ingest", str(file)]
        system = psutil.Popen(command, env=env | {"CITEBUS_DATA_DIR": data}, stdout=subprocess.DEVNULL)
        services = parser = 0
        while system.poll() is None:
            with suppress(psutil.Error):
                services = max(services, system.memory_info().rss)
                parsers = [each for each in system.children() if "citebus.services.ingest.parser" in each.cmdline()]
                parser = max(parser, sum(each.memory_info().rss for each in parsers))
            time.sleep(0.02)
    if system.returncode:
        sys.exit(f"{file.name} was not ingested.")
    return services / MIB, parser / MIB


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--pages", type=int, default=2000)
    pages = options.parse_args().pages
    print("pages  passages  file MiB  services MiB  parser MiB")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count, passages in (pages // 10, 1), (pages // 10, 10), (pages, 1):
            file = write(Path(folder, "long.pdf"), count, passages)
            rows.append(row := Row(file.stat().st_size / MIB, *peaks(file)))
            print(f"{count:5} {count * passages:9} {row.file:9.1f} {row.services:13.0f} {row.parser:11.0f}", flush=True)
    tenth, dense, long = rows
    ratios = long.services / dense.services, long.parser / dense.parser
    share = (long.parser - tenth.parser) / (long.file - tenth.file)
    print(
        "The same content on ten times the pages: {:.2f} times in the services, {:.2f} in the parser.".format(*ratios)
    )
    print(f"The parser grows by {share:.2f} of what the file does.")
    sys.exit(max(ratios) > 1.1 or share > 0.5)


if __name__ == "__main__":
    main()
