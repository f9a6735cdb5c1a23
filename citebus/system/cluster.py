"""Each replica of each service as a process of its own, on this machine."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Self

from citebus.errors import SetupError
from citebus.runtime.datafiles import private_folder, write_atomically
from citebus.runtime.listening import listen
from citebus.runtime.tasks import together
from citebus.system.private_nats import TIED_TO_STDIN
from citebus.system.services import GATEWAY, INGEST

log = logging.getLogger(__name__)

READY = b" is ready"
_given: set[int] = set()


def free_port() -> int:
    """Never the same one twice, although its last taker may not be listening yet."""
    while True:
        with listen("127.0.0.1", 0, "CITEBUS_HOST") as listener:
            if (port := int(listener.getsockname()[1])) not in _given:
                _given.add(port)
                return port


@dataclass
class Replica:
    """It keeps its ports when it is started again."""

    service: str
    log_file: Path
    environment: Mapping[str, str]
    monitor_port: int = field(default_factory=free_port)
    process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """Returns when it is ready."""
        environment = {**os.environ, **self.environment, "CITEBUS_MONITOR_PORT": str(self.monitor_port)}
        with self.log_file.open("ab") as output:
            begins = output.tell()
            self.process = await asyncio.create_subprocess_exec(
                *(*TIED_TO_STDIN, sys.executable, "-m", "citebus", "serve", self.service),
                env=environment,
                stdin=PIPE,
                stdout=output,
                stderr=STDOUT,
                # Ctrl-C must stop the gateway first.
                start_new_session=True,
            )
        while READY not in self._said(begins):
            if self.process.returncode is not None:
                last = self._said(begins).decode(errors="replace").strip().rpartition("\n")[2]
                raise SetupError(f"The {self.service} service did not start. {last.removeprefix('Error: ')}")
            await asyncio.sleep(0.1)

    def _said(self, begins: int) -> bytes:
        with self.log_file.open("rb") as output:
            output.seek(begins)
            return output.read()

    async def stop(self, *, kill: bool = False) -> None:
        if (process := self.process) and process.stdin:
            if kill and process.returncode is None:
                process.kill()
            process.stdin.close()
            await process.wait()

    async def keep_running(self) -> None:
        while self.process:
            status = await self.process.wait()
            log.warning(
                "A replica of %s ended with status %d, and is started again. See %s.",
                self.service,
                status,
                self.log_file,
            )
            await self.stop()
            await asyncio.sleep(1)
            with suppress(SetupError):
                await self.start()


class Cluster:
    def __init__(
        self, data_dir: Path, counts: Mapping[str, int], environment: Mapping[str, str], ports: tuple[int, int]
    ) -> None:
        """`ports` are the first gateway's, for gRPC and HTTP. Further ones, and 0, get free ports."""
        self.replicas: list[Replica] = []
        self.gateways: list[tuple[int, int]] = []
        self.logs = private_folder(data_dir / "logs")
        self.targets = data_dir / "prometheus-targets.json"
        for service, count in counts.items():
            for number in range(count):
                own = {**environment, "CITEBUS_DATA_DIR": str(data_dir)}
                if service == GATEWAY:
                    grpc, http = (port if port and not number else free_port() for port in ports)
                    own |= {"CITEBUS_GRPC_PORT": str(grpc), "CITEBUS_HTTP_PORT": str(http)}
                    self.gateways.append((grpc, http))
                self.replicas.append(Replica(service, self.logs / f"{service}-{number + 1}.log", own))

    @property
    def address(self) -> str:
        """Of all gateways."""
        addresses = [f"127.0.0.1:{grpc}" for grpc, _ in self.gateways]
        return addresses[0] if len(addresses) == 1 else f"ipv4:{','.join(addresses)}"

    def of(self, service: str) -> list[Replica]:
        return [replica for replica in self.replicas if replica.service == service]

    async def __aenter__(self) -> Self:
        write_atomically(
            self.targets,
            json.dumps([{"targets": [f"127.0.0.1:{each.monitor_port}" for each in self.replicas]}]).encode(),
        )
        try:
            await together(replica.start() for replica in self.replicas)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        """Those that call others stop first."""
        for callers in [GATEWAY], [INGEST], {replica.service for replica in self.replicas}:
            await together(replica.stop() for replica in self.replicas if replica.service in callers)
