"""Peak memory while a long PDF is ingested, beside a short one and beside its own text as a text file.

    python -m bench.long_pdf [--pages 2000]

Every page has a picture of its own, so the file is many times its text. It fails if the parser's or the service's
memory grows with the pages by more than a quarter of what holding the file would take.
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

import psutil
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from citebus.settings import MIB

AGREEMENT = Path(__file__).parents[1] / "examples" / "documents" / "harbourline-services-agreement.md"


def write(folder: Path, pages: int) -> tuple[Path, Path]:
    """A PDF, and a text file of the same words."""
    draw, words = random.Random(0), AGREEMENT.read_text().replace("#", "").split()
    pdf, text = folder / f"{pages}.pdf", folder / f"{pages}.txt"
    canvas = Canvas(str(pdf))
    with text.open("w") as file:
        for page in range(1, pages + 1):
            start = draw.randrange(len(words) - 120)
            passage = f"Entry {page}. " + " ".join(words[start : start + 120])
            print(passage, end="\n\n", file=file)
            for row, line in enumerate(textwrap.wrap(passage, 90)):
                canvas.drawString(50, 790 - 14 * row, line)
            canvas.drawImage(ImageReader(Image.frombytes("RGB", (100, 100), draw.randbytes(30_000))), 50, 400)
            canvas.drawString(270, 30, f"Page {page} of {pages}")
            canvas.showPage()
    canvas.save()
    return pdf, text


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
    with tempfile.TemporaryDirectory() as folder:
        short, _ = write(Path(folder), pages // 10)
        long, text = write(Path(folder), pages)
        print("file       size MiB  services MiB  parser MiB")
        measured = {}
        for file in short, long, text:
            services, parser = measured[file] = peaks(file)
            print(f"{file.name:<10} {file.stat().st_size / MIB:8.1f} {services:13.0f} {parser:11.0f}", flush=True)
        allowed = (long.stat().st_size - short.stat().st_size) / MIB / 4
    in_services, in_parser = measured[long][0] - measured[text][0], measured[long][1] - measured[short][1]
    print(f"The services took {in_services:+.0f} MiB against the text file.")
    print(f"The parser took {in_parser:+.0f} MiB for ten times the pages.")
    sys.exit(max(in_services, in_parser) > allowed)


if __name__ == "__main__":
    main()
