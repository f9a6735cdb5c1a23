"""Real servers, from programs that are installed, on loopback.

`python -m tests.support.programs COMMAND…` runs a command beside them, with their URL variables set.
"""

import asyncio
import os
import secrets
import shutil
import signal
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, STDOUT

import aiohttp

from citebus.runtime.tasks import together
from citebus.system.cluster import free_port

# PostgreSQL and OpenSearch refuse to run as root.
USER = "nobody" if os.geteuid() == 0 else None


class Program:
    """It keeps its port and its folder when it is killed and started again."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.secret, self.environment, self.process = free_port(), f"s{secrets.token_hex(12)}", {}, None

    async def __aenter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"citebus-{type(self).__name__.lower()}-"))
        try:
            self.command = [str(word) for word in await self.prepare()]
            self.give_away()
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        await self.stop(self.stop_signal)
        shutil.rmtree(self.folder)

    def give_away(self):
        for path in [self.folder, *self.folder.rglob("*")] * bool(USER):
            if not path.is_symlink():
                shutil.chown(path, USER)

    async def spawn(self, *command):
        with (self.folder / "log").open("ab") as log:
            return await asyncio.create_subprocess_exec(
                *command,
                env=os.environ | self.environment,
                user=USER,
                cwd=self.folder,
                stdin=DEVNULL,
                stdout=log,
                stderr=STDOUT,
            )

    async def start(self):
        self.process, deadline = await self.spawn(*self.command), time.monotonic() + 240
        while True:
            with suppress(OSError, aiohttp.ClientError):
                if await self.is_ready():
                    return
            assert self.process.returncode is None, (self.folder / "log").read_text()[-3000:]
            assert time.monotonic() < deadline, f"{type(self).__name__} did not get ready"
            await asyncio.sleep(0.2)

    async def stop(self, how=signal.SIGKILL):
        if self.process and self.process.returncode is None:
            self.process.send_signal(how)
            await self.process.wait()

    async def is_ready(self):
        async with aiohttp.ClientSession() as session, session.get(self.url + self.ready_path) as response:
            return response.ok

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


class Nats(Program):
    async def prepare(self):
        self.variables = {"CITEBUS_NATS__URL": f"nats://127.0.0.1:{self.port}", "CITEBUS_NATS__TOKEN": self.secret}
        program = shutil.copy(shutil.which("nats-server"), self.folder)
        return program, "-js", "-sd", self.folder / "store", "-a", "127.0.0.1", "-p", self.port, "--auth", self.secret

    async def is_ready(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        greeting = await reader.readline()
        writer.close()
        return greeting


class Postgres(Program):
    stop_signal = signal.SIGINT

    async def prepare(self):
        self.bin = next(Path("/usr/lib/postgresql").glob("*/bin"), None) or Path(shutil.which("initdb")).parent
        self.variables = {"TEST_POSTGRES_URL": f"postgresql://citebus:{self.secret}@127.0.0.1:{self.port}/postgres"}
        (self.folder / "password").write_text(self.secret)
        self.give_away()
        options = (
            "-D",
            "data",
            "-U",
            "citebus",
            "--pwfile",
            "password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
        )
        assert await (await self.spawn(self.bin / "initdb", *options)).wait() == 0, (self.folder / "log").read_text()
        return self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder

    async def is_ready(self):
        return (
            await (await self.spawn(self.bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port))).wait() == 0
        )


class OpenSearch(Program):
    """conda-forge's, in a place that any user can read."""

    ready_path = "/_cluster/health?wait_for_status=yellow&timeout=1s"
    stop_signal = signal.SIGKILL

    async def prepare(self):
        prefix = Path(shutil.which("opensearch")).parents[1]
        installed, home = next(prefix.glob("*/opensearch*/modules")).parent, self.folder / "home"
        shutil.copytree(installed, home, symlinks=False)
        for name in "logs", "data", "plugins":
            (home / name).mkdir(exist_ok=True)
        self.variables = {"TEST_OPENSEARCH_URL": self.url}
        self.environment = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        return home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())


class Minio(Program):
    ready_path = "/minio/health/ready"

    async def prepare(self):
        self.variables = {"TEST_S3_URL": f"http://citebus:{self.secret}@127.0.0.1:{self.port}"}
        self.environment = {"MINIO_ROOT_USER": "citebus", "MINIO_ROOT_PASSWORD": self.secret, "HOME": str(self.folder)}
        self.environment |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
        return shutil.which("minio"), "server", "data", "--address", f"127.0.0.1:{self.port}"


class Prometheus(Program):
    ready_path = "/-/ready"

    def __init__(self, targets):
        super().__init__()
        self.targets = targets

    async def prepare(self):
        shutil.copy(self.targets, self.folder / "targets.json")
        job = "{job_name: citebus, file_sd_configs: [{files: [targets.json]}]}"
        (self.folder / "prometheus.yml").write_text(f"{{global: {{scrape_interval: 1s}}, scrape_configs: [{job}]}}")
        listening = f"--web.listen-address=127.0.0.1:{self.port}"
        return shutil.which("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data", listening


async def main(command):
    async with AsyncExitStack() as stack:
        servers = await together(stack.enter_async_context(kind()) for kind in (Postgres, OpenSearch, Minio))
        variables = {name: value for server in servers for name, value in server.variables.items()}
        return await (await asyncio.create_subprocess_exec(*command, env=os.environ | variables)).wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
