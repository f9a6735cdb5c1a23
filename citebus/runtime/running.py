"""How commands and clients find the gateway that runs on a data folder."""

import fcntl
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Running:
    address: str
    # Of the private bus of `citebus up`, for services and tools that want to join it.
    nats_url: str = ""
    nats_token: str = ""


@dataclass(frozen=True)
class Gateway:
    """The state of the gateway service: where it serves gRPC and HTTP."""

    address: str
    url: str


def admin_key_file(data_dir: Path) -> Path:
    return data_dir / "admin.key"


@contextmanager
def advertised(data_dir: Path, running: Running) -> Iterator[None]:
    """The file counts only while it is locked, so a process that was killed leaves no false trail."""
    with tempfile.NamedTemporaryFile("w", dir=data_dir, prefix=".", delete=False) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump(asdict(running), file)
        file.flush()
        Path(file.name).replace(data_dir / "running.json")
        yield


def find_running(data_dir: Path) -> Running | None:
    try:
        with (data_dir / "running.json").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Running(**json.load(file))
    except FileNotFoundError:
        pass
    return None
