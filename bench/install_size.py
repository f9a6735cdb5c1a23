"""Installs Citebus into a new environment, as `pip install .` does, and measures it without pip's own files."""

import subprocess
import sys
import tempfile
from pathlib import Path

from bench.processes import held


def megabytes(folder):
    """On disk, as `du` counts."""
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 1e6


def main():
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(scratch)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        installing = "install", "--quiet", "--requirement", "requirements/run.txt", "."
        subprocess.run([environment / "bin" / "pip", *installing], check=True)
        of_pip = megabytes(next(environment.glob("lib/*/site-packages/pip")))
        return held("megabytes installed", megabytes(environment) - of_pip, at_most=750)


if __name__ == "__main__":
    sys.exit(not main())
