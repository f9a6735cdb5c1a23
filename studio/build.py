"""Compiles the Studio into the gateway's package, unless it is current. `--tools` also installs what checks it."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

STUDIO = Path(__file__).resolve().parent
ROOT = STUDIO.parent
BUILT_FROM = ROOT / "gateway/transports/web/static/sources.sha256"
INSTALLED_FROM = STUDIO / "node_modules/lock.sha256"
GENERATED = STUDIO / "src/gen"
OLDEST_NODE = 20, 19
# The exit status by which the Makefile tells this from a build that failed.
NO_NODE = 3


def digest(paths: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in sorted(path for path in paths if path.is_file()):
        whole.update(path.relative_to(ROOT).as_posix().encode() + path.read_bytes())
    return whole.hexdigest()


def sources() -> list[Path]:
    own = [path for path in STUDIO.glob("src/**/*") if GENERATED not in path.parents]
    settings = "index.html", "package.json", "package-lock.json", "vite.config.ts", "buf.gen.yaml"
    return [*own, *(STUDIO / name for name in settings), *ROOT.glob("proto/**/*.proto")]


def recorded(stamp: Path) -> str:
    return stamp.read_text() if stamp.exists() else ""


def has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, version.lstrip("v").split(".")[:2])) >= OLDEST_NODE


def npm(*arguments: str) -> None:
    if subprocess.run(["npm", "--loglevel=error", *arguments], cwd=STUDIO, check=False).returncode:
        sys.exit(f"The Studio was not compiled: `npm {' '.join(arguments)}` failed. All else works without it.")


def install(tools: bool) -> None:
    lock = digest([STUDIO / "package-lock.json"])
    if not recorded(INSTALLED_FROM).startswith(lock + " tools" * tools):
        npm("ci", "--ignore-scripts", "--include=dev" if tools else "--omit=dev")
        INSTALLED_FROM.write_text(lock + " tools" * tools)


def main(tools: bool) -> None:
    wanted = digest(sources())
    stale = recorded(BUILT_FROM) != wanted or (tools and not GENERATED.exists())
    if not (stale or tools):
        return
    if not has_node():
        print("The Studio is left out: it needs Node.js 20.19 or later, with npm. All else works.", file=sys.stderr)
        sys.exit(NO_NODE)
    install(tools)
    if stale:
        print("Compiling the Studio.", flush=True)
        npm("run", "build")
        BUILT_FROM.write_text(wanted)


if __name__ == "__main__":
    main(tools="--tools" in sys.argv)
