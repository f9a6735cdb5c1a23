"""Generates citebus/v1 from proto/. With --check it only says whether that is current."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
STUBS = ROOT / "citebus" / "v1"


def generate() -> dict[str, bytes]:
    protos = sorted((ROOT / "proto").rglob("*.proto"))
    services = [proto for proto in protos if "\nservice " in proto.read_text()]
    tools = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as out:
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}"]
        protoc += [f"--plugin={tools / name}" for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")]
        subprocess.run([*protoc, f"--python_out={out}", f"--mypy_out=quiet:{out}", *protos], check=True)
        subprocess.run([*protoc, f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}", *services], check=True)
        return read(Path(out, "citebus", "v1"))


def read(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*_pb2*")}


def main() -> None:
    fresh, present = generate(), read(STUBS)
    stale = sorted(name for name in fresh | present if fresh.get(name) != present.get(name))
    if stale and "--check" in sys.argv:
        sys.exit(f"Out of date in citebus/v1: {', '.join(stale)}. Run `make proto`.")
    for name in stale:
        if name in fresh:
            (STUBS / name).write_bytes(fresh[name])
        else:
            (STUBS / name).unlink()


if __name__ == "__main__":
    main()
