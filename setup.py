"""Adds the Studio to the package's build. All else is in pyproject.toml."""

import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

BUNDLE = Path("gateway/transports/web/static")


class BuildWithStudio(build_py):
    def run(self) -> None:
        super().run()
        # Its failure fails no installation: all else works, and the Studio's page says what is missing.
        subprocess.run([sys.executable, "studio/build.py"], check=False)
        if not self.editable_mode:
            packed = Path(self.build_lib, "citebus", BUNDLE)
            shutil.rmtree(packed, ignore_errors=True)
            if BUNDLE.is_dir():
                shutil.copytree(BUNDLE, packed)


setup(cmdclass={"build_py": BuildWithStudio})
